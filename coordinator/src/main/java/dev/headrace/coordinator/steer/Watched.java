package dev.headrace.coordinator.steer;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.Topic;
import dev.headrace.cluster.View;
import dev.headrace.cluster.flow.FlowRules;
import java.util.HashSet;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.kafka.common.Uuid;

/** A topic is watched if a group's pause or flow rule covers it. Leaders are told all its holders, of every group. */
final class Watched {
    private Watched() {}

    static boolean any(ClusterImage image) {
        return !image.groups().paused().isEmpty() || !image.flowRules().groups().isEmpty();
    }

    /** Whether every topic that the group holds is watched. */
    static boolean wholly(String groupId, ClusterImage image) {
        return image.groups().of(groupId).pause().wholeGroup()
                || image.flowRules().namesWholeGroup(groupId);
    }

    static Set<Uuid> namedTopics(ClusterImage image) {
        FlowRules rules = image.flowRules();
        Stream<String> paused = image.groups().paused().stream().flatMap(group -> group.pause().topics().stream());
        Stream<String> ruled = rules.groups().stream()
                .flatMap(groupId -> rules.scopesOf(groupId).stream())
                .flatMap(scope -> Stream.ofNullable(scope.topic()))
                .distinct()
                .flatMap(name -> Stream.concat(Stream.of(name), viewsOf(name, image)));
        var topicIds = new HashSet<Uuid>();
        Stream.concat(paused, ruled).forEach(name -> {
            Topic topic = image.topicOrView(name);
            if (topic != null) {
                topicIds.add(topic.id());
            }
        });
        return topicIds;
    }

    private static Stream<String> viewsOf(String name, ClusterImage image) {
        Topic source = image.topic(name);
        return source == null
                ? Stream.empty()
                : image.views().of(source.id()).stream().map(View::name);
    }
}
