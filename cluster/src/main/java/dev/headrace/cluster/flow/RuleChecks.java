package dev.headrace.cluster.flow;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.headrace.cluster.controller.TopicNames;
import dev.headrace.cluster.flow.FlowRule.Conditions;
import dev.headrace.cluster.flow.FlowRule.Effects;
import dev.headrace.cluster.flow.FlowRule.IdlePause;
import dev.headrace.cluster.flow.FlowRule.Scope;
import dev.headrace.protocol.Refusal;
import dev.headrace.protocol.Text;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/** Refuses a rule that makes no sense. A stored rule is never checked again, since limits and time zones may change. */
public final class RuleChecks {
    private static final Pattern NAME = Pattern.compile("[A-Za-z0-9][A-Za-z0-9._-]{0,63}");
    private static final int MAX_ID_BYTES = 1024;
    private static final long MAX_BYTES_PER_SECOND = 1L << 40;
    private static final long MAX_PAUSE_MS = 3_600_000;

    private RuleChecks() {}

    /** Throws a {@link Refusal} that names the first fault. */
    public static void check(FlowRule rule) {
        require(
                NAME.matcher(rule.name()).matches(),
                Text.quote(rule.name()) + " cannot name a rule. Use up to 64 letters, digits, '.', '_' and '-', and"
                        + " begin with a letter or a digit");
        check(rule.scope());
        check(rule.conditions());
        check(rule.effects());
        require(
                rule.effects().idle() == null || !rule.conditions().dependOnLag(),
                "A reader that lags finds records, so its idle pause would never begin. Make two rules");
    }

    private static void check(Scope scope) {
        List<String> ids = Stream.of(scope.group(), scope.user(), scope.clientId())
                .filter(Objects::nonNull)
                .toList();
        require(ids.size() <= 1, "A rule is for a group, a user or a client id. Give at most one");
        require(
                ids.stream().allMatch(id -> !id.isEmpty() && id.getBytes(UTF_8).length <= MAX_ID_BYTES),
                "Name the group, user or client id with 1 to " + MAX_ID_BYTES + " bytes");
        String user = scope.user();
        require(user == null || user.matches("(?s)User:.+"), "Name the user as a principal, such as User:alice");
        if (scope.topic() != null) {
            TopicNames.check(scope.topic());
        }
    }

    private static void check(Conditions conditions) {
        require(
                isWithin(conditions.lagOverBytes(), 0, Long.MAX_VALUE)
                        && isWithin(conditions.lagOverMs(), 0, Long.MAX_VALUE),
                "A lag cannot be negative");
        if (conditions.window() != null) {
            DailyWindow.of(conditions.window());
        }
    }

    private static void check(Effects effects) {
        require(
                isWithin(effects.bytesPerSecond(), 1, MAX_BYTES_PER_SECOND),
                "The limit must be from 1 B/s to 1 TiB/s. To stop a group altogether, pause it");
        require(isWithin(effects.pauseMs(), 1, MAX_PAUSE_MS), "The pause must be from 1 ms to 1 h");
        IdlePause idle = effects.idle();
        if (idle != null) {
            require(idle.afterFetches() >= 1, "The idle pause must begin after 1 or more empty fetches");
            require(isWithin(idle.pauseMs(), 1, MAX_PAUSE_MS), "The idle pause must be from 1 ms to 1 h");
            require(
                    idle.pauseMs() >= Objects.requireNonNullElse(effects.pauseMs(), 0L),
                    "The idle pause must be at least as long as the pause between other fetches");
        }
    }

    private static boolean isWithin(@Nullable Long value, long least, long most) {
        return value == null || (value >= least && value <= most);
    }

    private static void require(boolean met, String otherwise) {
        if (!met) {
            throw new Refusal(Errors.INVALID_REQUEST, otherwise);
        }
    }
}
