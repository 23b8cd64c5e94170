package dev.headrace.cluster.format;

import dev.headrace.cluster.command.AlterFlowRule;
import dev.headrace.cluster.flow.FlowRule;
import dev.headrace.cluster.flow.FlowRule.Conditions;
import dev.headrace.cluster.flow.FlowRule.Effects;
import dev.headrace.cluster.flow.FlowRule.IdlePause;
import dev.headrace.cluster.flow.FlowRule.Scope;
import dev.headrace.cluster.flow.FlowRule.Window;
import java.util.List;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** The stored forms of flow rules. */
public final class FlowForms {
    static final List<Form<?>> ALL = List.of(new Form<>(
            1100,
            AlterFlowRule.class,
            (out, alter) -> {
                out.string(alter.name());
                optional(out, alter.before(), FlowForms::write);
                optional(out, alter.after(), FlowForms::write);
            },
            in -> new AlterFlowRule(in.string(), optional(in, FlowForms::read), optional(in, FlowForms::read))));

    private FlowForms() {}

    public static void write(Encoder out, FlowRule rule) {
        out.string(rule.name()).bool(rule.enabled());
        optional(out, rule.scope().group(), Encoder::string);
        optional(out, rule.scope().user(), Encoder::string);
        optional(out, rule.scope().clientId(), Encoder::string);
        optional(out, rule.scope().topic(), Encoder::string);
        optional(out, rule.conditions().lagOverBytes(), Encoder::int64);
        optional(out, rule.conditions().lagOverMs(), Encoder::int64);
        optional(
                out,
                rule.conditions().window(),
                (to, window) -> to.string(window.from()).string(window.to()).string(window.zone()));
        optional(out, rule.effects().bytesPerSecond(), Encoder::int64);
        optional(out, rule.effects().pauseMs(), Encoder::int64);
        optional(
                out,
                rule.effects().idle(),
                (to, idle) -> to.int32(idle.afterFetches()).int64(idle.pauseMs()));
        out.bool(rule.effects().lowPriority());
    }

    static FlowRule read(Decoder in) throws FormatException {
        return new FlowRule(
                in.string(),
                in.bool(),
                new Scope(
                        optional(in, Decoder::string),
                        optional(in, Decoder::string),
                        optional(in, Decoder::string),
                        optional(in, Decoder::string)),
                new Conditions(
                        optional(in, Decoder::int64),
                        optional(in, Decoder::int64),
                        optional(in, from -> new Window(from.string(), from.string(), from.string()))),
                new Effects(
                        optional(in, Decoder::int64),
                        optional(in, Decoder::int64),
                        optional(in, from -> new IdlePause(from.int32(), from.int64())),
                        in.bool()));
    }

    private static <T> void optional(Encoder out, @Nullable T value, BiConsumer<Encoder, T> writer) {
        out.bool(value != null);
        if (value != null) {
            writer.accept(out, value);
        }
    }

    private static <T> @Nullable T optional(Decoder in, Decoder.Reader<T> reader) throws FormatException {
        return in.bool() ? reader.read(in) : null;
    }
}
