package dev.headrace.cluster.flow;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The cluster's flow rules. Immutable, and the same object until one of them changes. */
public final class FlowRules {
    /** Commands depend on it, so it never changes. */
    public static final int MAX_RULES = 1_000;

    public static final FlowRules NONE = new FlowRules(List.of());

    private final List<FlowRule> all;
    private final Map<String, List<FlowRule.Scope>> scopesByGroup;

    public FlowRules(Collection<FlowRule> rules) {
        all = rules.stream().sorted(Precedence.MOST_SPECIFIC_FIRST).toList();
        scopesByGroup = all.stream()
                .filter(rule -> rule.enabled() && rule.scope().group() != null)
                .map(FlowRule::scope)
                .collect(Collectors.groupingBy(scope -> String.valueOf(scope.group())));
    }

    /** The most specific first. */
    public List<FlowRule> all() {
        return all;
    }

    public @Nullable FlowRule named(String name) {
        return all.stream().filter(rule -> rule.name().equals(name)).findAny().orElse(null);
    }

    /** The groups that an enabled rule names. Leaders need to know their members. */
    public Collection<String> groups() {
        return scopesByGroup.keySet();
    }

    /** Of the enabled rules that name the group. */
    public List<FlowRule.Scope> scopesOf(String groupId) {
        return scopesByGroup.getOrDefault(groupId, List.of());
    }

    /** Whether an enabled rule names the group and covers the topic. */
    public boolean namesGroupOn(String groupId, ReadTopic topic) {
        return scopesOf(groupId).stream().anyMatch(scope -> scope.covers(topic));
    }

    /** Whether an enabled rule names the group and no topic. */
    public boolean namesWholeGroup(String groupId) {
        return scopesOf(groupId).stream().anyMatch(scope -> scope.topic() == null);
    }

    /** The enabled rules that cover a member of a group on any of the topics, the most specific first. */
    public List<FlowRule> covering(String groupId, String principal, String clientId, Collection<ReadTopic> topics) {
        return all.stream()
                .filter(rule -> rule.enabled()
                        && rule.scope().covers(groupId, principal, clientId)
                        && (rule.scope().topic() == null || topics.stream().anyMatch(rule.scope()::covers)))
                .sorted(Precedence.forReaderOf(topics))
                .toList();
    }

    /** Replaces the rule of this name, or with null removes it. */
    public FlowRules with(String name, @Nullable FlowRule next) {
        return new FlowRules(Stream.concat(
                        all.stream().filter(rule -> !rule.name().equals(name)), Stream.ofNullable(next))
                .toList());
    }
}
