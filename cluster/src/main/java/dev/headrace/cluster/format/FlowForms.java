package dev.headrace.cluster.format;

import dev.headrace.cluster.command.AlterFlowRule;
import dev.headrace.cluster.flow.FlowRule;
import dev.headrace.cluster.flow.FlowRule.Conditions;
import dev.headrace.cluster.flow.FlowRule.Effects;
import dev.headrace.cluster.flow.FlowRule.IdlePause;
import dev.headrace.cluster.flow.FlowRule.Scope;
import dev.headrace.cluster.flow.FlowRule.Window;
import java.util.List;

/** The stored forms of flow rules. */
public final class FlowForms {
    static final List<Form<?>> ALL = List.of(new Form<>(
            1100,
            AlterFlowRule.class,
            (out, alter) -> {
                out.string(alter.name());
                out.optional(alter.before(), FlowForms::write);
                out.optional(alter.after(), FlowForms::write);
            },
            in -> new AlterFlowRule(in.string(), in.optional(FlowForms::read), in.optional(FlowForms::read))));

    private FlowForms() {}

    public static void write(Encoder out, FlowRule rule) {
        out.string(rule.name()).bool(rule.enabled());
        out.optional(rule.scope().group(), Encoder::string);
        out.optional(rule.scope().user(), Encoder::string);
        out.optional(rule.scope().clientId(), Encoder::string);
        out.optional(rule.scope().topic(), Encoder::string);
        out.optional(rule.conditions().lagOverBytes(), Encoder::int64);
        out.optional(rule.conditions().lagOverMs(), Encoder::int64);
        out.optional(
                rule.conditions().window(),
                (to, window) -> to.string(window.from()).string(window.to()).string(window.zone()));
        out.optional(rule.effects().bytesPerSecond(), Encoder::int64);
        out.optional(rule.effects().pauseMs(), Encoder::int64);
        out.optional(
                rule.effects().idle(),
                (to, idle) -> to.int32(idle.afterFetches()).int64(idle.pauseMs()));
        out.bool(rule.effects().lowPriority());
    }

    static FlowRule read(Decoder in) throws FormatException {
        return new FlowRule(
                in.string(),
                in.bool(),
                new Scope(
                        in.optional(Decoder::string),
                        in.optional(Decoder::string),
                        in.optional(Decoder::string),
                        in.optional(Decoder::string)),
                new Conditions(
                        in.optional(Decoder::int64),
                        in.optional(Decoder::int64),
                        in.optional(from -> new Window(from.string(), from.string(), from.string()))),
                new Effects(
                        in.optional(Decoder::int64),
                        in.optional(Decoder::int64),
                        in.optional(from -> new IdlePause(from.int32(), from.int64())),
                        in.bool()));
    }
}
