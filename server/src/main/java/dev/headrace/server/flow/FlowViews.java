package dev.headrace.server.flow;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.Topic;
import dev.headrace.cluster.acl.Rights;
import dev.headrace.cluster.flow.FlowRule;
import dev.headrace.cluster.flow.FlowRules;
import dev.headrace.cluster.flow.ReadTopic;
import dev.headrace.coordinator.group.Group;
import dev.headrace.coordinator.steer.Held;
import dev.headrace.coordinator.steer.Twin;
import dev.headrace.server.flow.FlowReplies.InForce;
import dev.headrace.server.flow.FlowReplies.Listed;
import dev.headrace.server.flow.FlowReplies.Listing;
import dev.headrace.server.flow.FlowReplies.OfGroup;
import dev.headrace.server.groups.Coordinators.Here;
import dev.headrace.server.steering.GroupReplies;
import dev.headrace.server.steering.Pauses;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.common.acl.AclOperation;

/** Shows the rules with what they hold back: all of them, or those of one group. */
record FlowViews(Here here, Survey survey, Pauses pauses, Executor worker) {
    private static final Survey.Findings NOTHING = new Survey.Findings(Map.of(), true);

    CompletableFuture<Listing> list() {
        List<FlowRule> rules = here.cluster().image().flowRules().all();
        return (rules.isEmpty() ? CompletableFuture.completedFuture(NOTHING) : survey.totals())
                .thenApply(found -> new Listing(
                        rules.stream()
                                .map(rule -> new Listed(rule, found.totalOf(rule.name())))
                                .toList(),
                        found.complete()));
    }

    /** On the group's coordinator. */
    CompletableFuture<OfGroup> ofGroup(String groupId, Rights rights) {
        ClusterImage image = here.cluster().image();
        return here.groups()
                .call(groupId, host -> {
                    Group group = host.find(groupId);
                    return group == null ? Set.<Held>of() : Held.by(groupId, group, topicId -> true);
                })
                .thenComposeAsync(held -> describe(groupId, held, image, rights), worker);
    }

    private CompletableFuture<OfGroup> describe(String groupId, Set<Held> held, ClusterImage image, Rights rights) {
        List<String> rules = covering(groupId, held, image);
        FlowRules all = image.flowRules();
        List<Twin> twins = Twin.where(
                groupId,
                (other, topic) ->
                        Stream.of(groupId, other).anyMatch(each -> all.namesGroupOn(each, ReadTopic.in(image, topic))),
                pauses.held(),
                image);
        return (rules.isEmpty() || held.isEmpty() ? CompletableFuture.completedFuture(NOTHING) : survey.of(held))
                .thenApply(found -> new OfGroup(
                        rules,
                        inForce(found, image, rights),
                        GroupReplies.Twin.shown(twins, rights),
                        found.complete()));
    }

    private static List<String> covering(String groupId, Set<Held> held, ClusterImage image) {
        var ofMembers = new HashSet<FlowRule>();
        for (Held each : held) {
            Set<ReadTopic> topics = each.partitions().stream()
                    .map(partition -> image.topicOrView(partition.topicId()))
                    .filter(Objects::nonNull)
                    .map(topic -> ReadTopic.in(image, topic.name()))
                    .collect(Collectors.toSet());
            ofMembers.addAll(image.flowRules()
                    .covering(groupId, each.client().principal(), each.client().clientId(), topics));
        }
        return image.flowRules().all().stream()
                .filter(rule -> ofMembers.contains(rule)
                        || (rule.enabled() && groupId.equals(rule.scope().group())))
                .map(FlowRule::name)
                .toList();
    }

    private static List<InForce> inForce(Survey.Findings found, ClusterImage image, Rights rights) {
        var lines = new ArrayList<InForce>();
        found.bySubject().forEach((subject, heldBack) -> {
            Topic topic = image.topicOrView(subject.partition().topicId());
            if (topic != null && rights.onTopic(AclOperation.DESCRIBE, topic.name())) {
                lines.add(new InForce(topic.name(), subject.partition().index(), subject.rule(), heldBack));
            }
        });
        lines.sort(Comparator.comparing(InForce::topic)
                .thenComparingInt(InForce::partition)
                .thenComparing(InForce::rule));
        return lines;
    }
}
