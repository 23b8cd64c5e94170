package dev.headrace.server.flow;

import dev.headrace.cluster.flow.DailyWindow;
import dev.headrace.cluster.flow.FlowRule;
import dev.headrace.cluster.flow.FlowRules;
import dev.headrace.cluster.flow.Precedence;
import dev.headrace.cluster.flow.ReadTopic;
import dev.headrace.coordinator.records.ClientIdentity;
import dev.headrace.protocol.Refusal;
import dev.headrace.storage.Backlog;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The enabled rules by whom they cover, so that a fetch does not pay for those of others. Immutable. */
final class RuleBook {
    private static final Logger LOG = LoggerFactory.getLogger(RuleBook.class);

    private record Entry(FlowRule rule, @Nullable DailyWindow window) {}

    /** The rules that one reader may be under just now, depending on its lag: a list for each group that it may be in. */
    record Candidates(List<List<FlowRule>> byGroup) {
        boolean dependOnLag() {
            return byGroup.stream()
                    .anyMatch(rules ->
                            !rules.isEmpty() && rules.get(0).conditions().dependOnLag());
        }

        /** Null if none holds the reader back. Of several groups' rules, the loosest applies. */
        @Nullable
        FlowRule inForce(Backlog backlog, long wallClockMs) {
            FlowRule loosest = null;
            for (List<FlowRule> rules : byGroup) {
                FlowRule rule = firstAdmitting(rules, backlog.sizeBytes(), backlog.ageMs(wallClockMs));
                if (rule == null || !rule.restrains()) {
                    return null;
                }
                if (loosest == null || Precedence.LOOSEST_FIRST.compare(rule.effects(), loosest.effects()) < 0) {
                    loosest = rule;
                }
            }
            return loosest;
        }

        private static @Nullable FlowRule firstAdmitting(List<FlowRule> rules, long lagBytes, long lagMs) {
            for (FlowRule rule : rules) {
                if (rule.conditions().admitLag(lagBytes, lagMs)) {
                    return rule;
                }
            }
            return null;
        }
    }

    private final FlowRules source;
    private final Map<String, List<Entry>> byClientId = new HashMap<>();
    private final Map<String, List<Entry>> byGroup = new HashMap<>();
    private final Map<String, List<Entry>> byUser = new HashMap<>();
    private final List<Entry> forAll = new ArrayList<>();
    private final boolean restrains;
    private final boolean hasLowPriority;

    RuleBook(FlowRules source) {
        this.source = source;
        source.all().stream().filter(FlowRule::enabled).forEach(this::file);
        restrains = source.all().stream().anyMatch(FlowRule::restrains);
        hasLowPriority = source.all().stream()
                .anyMatch(rule -> rule.enabled() && rule.effects().lowPriority());
    }

    FlowRules source() {
        return source;
    }

    boolean restrains() {
        return restrains;
    }

    boolean hasLowPriority() {
        return hasLowPriority;
    }

    /** The groups are those that hold the partition under the reader's identity, if any is known to. */
    Candidates candidates(ClientIdentity reader, List<String> groupIds, ReadTopic topic, long wallClockMs) {
        var lists = new ArrayList<List<FlowRule>>(1);
        for (int i = 0; i < Math.max(1, groupIds.size()); i++) {
            var rules = new ArrayList<FlowRule>();
            // In the order of precedence.
            collect(byClientId.get(reader.clientId()), topic, wallClockMs, rules);
            collect(groupIds.isEmpty() ? null : byGroup.get(groupIds.get(i)), topic, wallClockMs, rules);
            collect(byUser.get(reader.principal()), topic, wallClockMs, rules);
            collect(forAll, topic, wallClockMs, rules);
            lists.add(rules);
        }
        return new Candidates(lists);
    }

    private static void collect(@Nullable List<Entry> entries, ReadTopic topic, long wallClockMs, List<FlowRule> into) {
        int afterThoseOfView = into.size();
        for (Entry entry : entries == null ? List.<Entry>of() : entries) {
            DailyWindow window = entry.window();
            if (entry.rule().scope().covers(topic) && (window == null || window.isOpenAt(wallClockMs))) {
                into.add(topic.isViewNamedBy(entry.rule()) ? afterThoseOfView++ : into.size(), entry.rule());
            }
        }
    }

    private void file(FlowRule rule) {
        FlowRule.Window window = rule.conditions().window();
        try {
            var entry = new Entry(rule, window == null ? null : DailyWindow.of(window));
            shelfOf(rule.scope()).add(entry);
        } catch (Refusal unknownZone) {
            LOG.warn(
                    "This node does not enforce the flow rule {}, whose time zone its Java lacks. Update Java, or name"
                            + " another zone",
                    rule.name());
        }
    }

    private List<Entry> shelfOf(FlowRule.Scope scope) {
        if (scope.clientId() != null) {
            return byClientId.computeIfAbsent(scope.clientId(), id -> new ArrayList<>());
        }
        if (scope.group() != null) {
            return byGroup.computeIfAbsent(scope.group(), id -> new ArrayList<>());
        }
        return scope.user() != null ? byUser.computeIfAbsent(scope.user(), id -> new ArrayList<>()) : forAll;
    }
}
