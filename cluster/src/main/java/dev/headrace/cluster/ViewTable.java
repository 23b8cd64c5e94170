package dev.headrace.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/** The views of an image. Immutable, and the same object until one is created or deleted. */
public final class ViewTable {
    public static final int MAX_VIEWS = 10_000;
    public static final int MAX_BYTES = 4 << 20;

    static final ViewTable EMPTY = new ViewTable(SharedTree.empty(), SharedTree.empty(), SharedTree.empty(), 0);

    private static final int OVERHEAD_BYTES_PER_TEXT = 16;

    private final SharedTree<String, View> byName;
    private final SharedTree<Uuid, View> byId;
    private final SharedTree<Uuid, SharedTree<String, View>> bySource;
    private final int sizeBytes;

    private ViewTable(
            SharedTree<String, View> byName,
            SharedTree<Uuid, View> byId,
            SharedTree<Uuid, SharedTree<String, View>> bySource,
            int sizeBytes) {
        this.byName = byName;
        this.byId = byId;
        this.bySource = bySource;
        this.sizeBytes = sizeBytes;
    }

    public @Nullable View find(String name) {
        return byName.get(name);
    }

    public @Nullable View find(Uuid id) {
        return byId.get(id);
    }

    /** In the order of their names. */
    public Collection<View> all() {
        return byName.values();
    }

    /** Those that have this source, in the order of their names. */
    public Collection<View> of(Uuid sourceId) {
        SharedTree<String, View> views = bySource.get(sourceId);
        return views == null ? List.of() : views.values();
    }

    /** Those that last as long as this group. It costs as much as there are views. */
    public List<View> ofGroup(String groupId) {
        return all().stream().filter(view -> groupId.equals(view.groupId())).toList();
    }

    public boolean isOverfull() {
        return byId.size() > MAX_VIEWS || sizeBytes > MAX_BYTES;
    }

    ViewTable with(View view) {
        SharedTree<String, View> siblings =
                Objects.requireNonNullElse(bySource.get(view.sourceId()), SharedTree.<String, View>empty());
        return new ViewTable(
                byName.with(view.name(), view),
                byId.with(view.id(), view),
                bySource.with(view.sourceId(), siblings.with(view.name(), view)),
                sizeBytes + sizeBytes(view));
    }

    ViewTable without(View view) {
        SharedTree<String, View> siblings =
                Objects.requireNonNull(bySource.get(view.sourceId())).without(view.name());
        return new ViewTable(
                byName.without(view.name()),
                byId.without(view.id()),
                siblings.size() == 0 ? bySource.without(view.sourceId()) : bySource.with(view.sourceId(), siblings),
                sizeBytes - sizeBytes(view));
    }

    /** Commands depend on it, so it never changes. */
    private static int sizeBytes(View view) {
        Stream<String> filter = view.filter() instanceof ViewFilter.Tags tags
                ? Stream.concat(Stream.of(tags.header()), tags.tags().stream())
                : Stream.of(((ViewFilter.Where) view.filter()).expression());
        return Stream.concat(Stream.of(view.name(), Objects.requireNonNullElse(view.groupId(), "")), filter)
                .mapToInt(text -> OVERHEAD_BYTES_PER_TEXT + text.getBytes(UTF_8).length)
                .sum();
    }
}
