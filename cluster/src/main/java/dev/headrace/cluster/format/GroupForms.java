package dev.headrace.cluster.format;

import dev.headrace.cluster.GroupControls;
import dev.headrace.cluster.command.AlterGroup;
import java.util.List;
import java.util.Set;

/** The stored forms of what operators set for groups. */
final class GroupForms {
    static final List<Form<?>> ALL = List.of(new Form<>(
            800,
            AlterGroup.class,
            (out, alter) -> {
                write(out, alter.before());
                write(out, alter.after());
            },
            in -> new AlterGroup(read(in), read(in))));

    private GroupForms() {}

    static void write(Encoder out, GroupControls group) {
        out.string(group.groupId()).strings(group.overrides());
        out.list(group.policy().allowedTopics(), Encoder::string)
                .list(group.policy().allowedTags(), Encoder::string)
                .int32(group.policy().minMembers());
        out.bool(group.pause().wholeGroup()).list(group.pause().topics(), Encoder::string);
    }

    static GroupControls read(Decoder in) throws FormatException {
        return new GroupControls(
                in.string(),
                in.strings(),
                new GroupControls.Policy(
                        Set.copyOf(in.list(Decoder::string)), Set.copyOf(in.list(Decoder::string)), in.int32()),
                new GroupControls.Pause(in.bool(), Set.copyOf(in.list(Decoder::string))));
    }
}
