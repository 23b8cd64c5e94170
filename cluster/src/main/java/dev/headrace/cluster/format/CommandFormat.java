package dev.headrace.cluster.format;

import static java.util.function.Function.identity;
import static java.util.stream.Collectors.toUnmodifiableMap;

import dev.headrace.cluster.Command;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A command, as the Raft log holds it: the tag of its {@link Form}, then its fields. */
public final class CommandFormat {
    /** "HRCM". */
    private static final int MAGIC = 0x4852434d;

    private static final int VERSION = 1;

    /** Each class of forms has a hundred tags of its own. */
    private static final List<Form<?>> FORMS = Stream.of(
                    AclForms.ALL,
                    AuditForms.ALL,
                    ClusterForms.ALL,
                    FlowForms.ALL,
                    GroupForms.ALL,
                    LivenessForms.ALL,
                    LoginForms.ALL,
                    QuotaForms.ALL,
                    TopicForms.ALL,
                    ViewForms.ALL,
                    PartitionForms.ALL,
                    NodeForms.ALL,
                    JoinForms.ALL)
            .flatMap(List::stream)
            .toList();

    private static final Map<Integer, Form<?>> BY_TAG =
            FORMS.stream().collect(toUnmodifiableMap(Form::tag, identity()));
    private static final Map<Class<?>, Form<?>> BY_TYPE =
            FORMS.stream().collect(toUnmodifiableMap(Form::type, identity()));

    private CommandFormat() {}

    public static byte[] encode(Command<?> command) {
        return write(new Encoder(MAGIC, VERSION), command).finish();
    }

    public static Command<?> decode(byte[] bytes) throws FormatException {
        return Decoder.<Command<?>>decode(bytes, MAGIC, VERSION, CommandFormat::read);
    }

    static Encoder write(Encoder out, Command<?> command) {
        Form<?> form = BY_TYPE.get(command.getClass());
        if (form == null) {
            throw new IllegalArgumentException("No stored form is defined for " + command.getClass());
        }
        return form.write(out, command);
    }

    static Command<?> read(Decoder in) throws FormatException {
        int tag = in.int32();
        Form<?> form = BY_TAG.get(tag);
        if (form == null) {
            throw FormatException.newer("command " + tag + " is unknown to this one");
        }
        return form.reader().read(in);
    }
}
