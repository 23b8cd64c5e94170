package dev.headrace.cluster.format;

import dev.headrace.cluster.View;
import dev.headrace.cluster.ViewFilter;
import dev.headrace.cluster.command.CreateViews;
import dev.headrace.cluster.command.DeleteViews;
import java.util.List;
import java.util.Set;

/** The stored forms of views, and of the commands that create and delete them. */
final class ViewForms {
    static final List<Form<?>> ALL = List.of(
            new Form<>(
                    1000,
                    CreateViews.class,
                    (out, create) -> out.list(create.views(), ViewForms::write).int32(create.maxPartitions()),
                    in -> new CreateViews(in.list(ViewForms::read), in.int32())),
            new Form<>(
                    1001,
                    DeleteViews.class,
                    (out, delete) -> out.list(delete.viewIds(), Encoder::uuid),
                    in -> new DeleteViews(in.list(Decoder::uuid))));

    /** Each kind of filter is stored as its place here. */
    private static final List<Decoder.Reader<ViewFilter>> FILTERS = List.of(
            in -> new ViewFilter.Tags(in.string(), Set.copyOf(in.list(Decoder::string))),
            in -> new ViewFilter.Where(in.string()));

    private ViewForms() {}

    static void write(Encoder out, View view) {
        out.uuid(view.id()).string(view.name()).uuid(view.sourceId());
        if (view.filter() instanceof ViewFilter.Tags tags) {
            out.int32(0).string(tags.header()).list(tags.tags(), Encoder::string);
        } else {
            out.int32(1).string(((ViewFilter.Where) view.filter()).expression());
        }
        out.bool(view.groupId() != null);
        if (view.groupId() != null) {
            out.string(view.groupId());
        }
    }

    static View read(Decoder in) throws FormatException {
        return new View(in.uuid(), in.string(), in.uuid(), in.oneOf(FILTERS).read(in), in.bool() ? in.string() : null);
    }
}
