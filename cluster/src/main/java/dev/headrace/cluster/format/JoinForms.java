package dev.headrace.cluster.format;

import dev.headrace.cluster.FormatLevels;
import dev.headrace.cluster.command.AdmitNode;
import java.util.List;

/** The stored forms of the commands by which a node joins. */
final class JoinForms {
    static final List<Form<?>> ALL = List.of(new Form<>(
            500,
            AdmitNode.class,
            (out, admit) -> {
                ImageFormat.writePlace(out.uuid(admit.directoryId()), admit.rack(), admit.addresses());
                out.int32(admit.formatLevels().lowest())
                        .int32(admit.formatLevels().highest());
            },
            in -> new AdmitNode(
                    in.uuid(),
                    ImageFormat.readRack(in),
                    ImageFormat.readAddresses(in),
                    new FormatLevels(in.int32(), in.int32()))));

    private JoinForms() {}
}
