package dev.headrace.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Turns calls into requests, and replies into values. */
final class HttpCoordinator implements Coordinator {
    private final Nodes nodes;
    private final Settings settings;
    private final String groupPath;
    private final String memberPath;
    private volatile @Nullable String nodesVersion;
    private volatile @Nullable String flowRulesVersion;
    private volatile List<FlowRule> flowRules = List.of();

    HttpCoordinator(Nodes nodes, Settings settings) {
        this.nodes = nodes;
        this.settings = settings;
        this.groupPath = "/api/v1/groups/" + escape(settings.groupId());
        this.memberPath = groupPath + "/members/" + escape(settings.memberId());
    }

    @Override
    public Registration register(JoinOptions options, long timeoutMs) {
        Map<String, Object> body = new HashMap<>();
        body.put(
                "topics",
                options.topics.stream()
                        .map(name -> subscription(name, options.tagsByTopic.get(name)))
                        .toList());
        options.slots.ifPresent(slots -> body.put("slots", slots));
        options.slot.ifPresent(slot -> body.put("slot", slot));
        settings.sessionTimeoutMs().ifPresent(ms -> body.put("sessionTimeoutMs", ms));
        if (options.start != null) {
            body.put("start", fields(options.start));
        }
        Json reply = nodes.call("PUT", memberPath, body, timeoutMs);
        return new Registration(
                reply.number("session"),
                reply.optionalInteger("slots"),
                reply.optionalInteger("slot"),
                reply.number("sessionTimeoutMs"),
                new ViewNames(reply.list("views", Json.class).stream()
                        .collect(Collectors.toUnmodifiableMap(each -> each.text("topic"), each -> each.text("view")))));
    }

    private static Map<String, Object> subscription(String topic, @Nullable List<String> tags) {
        return tags == null ? Map.of("name", topic) : Map.of("name", topic, "tags", tags);
    }

    private static Map<String, Object> fields(CoordinatedStart start) {
        List<Map<String, Object>> offsets = new ArrayList<>();
        start.offsets()
                .forEach((id, offset) ->
                        offsets.add(Map.of("topic", id.topic(), "partition", id.partition(), "offset", offset)));
        String onConflict = start.onConflict().name().toLowerCase(Locale.ROOT);
        return Map.of("sessionKey", start.sessionKey(), "onConflict", onConflict, "offsets", offsets);
    }

    @Override
    public News heartbeat(Heartbeat heartbeat, long timeoutMs) {
        Map<String, Object> body = new HashMap<>();
        body.put("session", heartbeat.session());
        body.put("acknowledge", heartbeat.acknowledge());
        body.put("waitMs", heartbeat.waitMs());
        Optional.ofNullable(heartbeat.partitionsVersion()).ifPresent(held -> body.put("partitionsVersion", held));
        Optional.ofNullable(nodesVersion).ifPresent(held -> body.put("nodesVersion", held));
        Optional.ofNullable(flowRulesVersion).ifPresent(held -> body.put("flowRulesVersion", held));
        Json reply = nodes.call("POST", memberPath + "/heartbeat", body, timeoutMs);
        reply.optionalObject("flowRules").ifPresent(this::learnFlowRules);
        if (reply.has("nodes")) {
            learn(reply.object("nodes"));
        }
        return new News(
                reply.has("partitions") ? changes(reply.object("partitions")) : null,
                reply.list("orders", Json.class).stream()
                        .flatMap(HttpCoordinator::order)
                        .toList());
    }

    @Override
    public List<FlowRule> flowRules() {
        return flowRules;
    }

    private void learnFlowRules(Json covering) {
        flowRules =
                covering.list("rules", Json.class).stream().map(FlowRule::of).toList();
        flowRulesVersion = covering.text("version");
    }

    private void learn(Json live) {
        nodes.learn(live.list("nodes", Json.class).stream()
                .flatMap(node ->
                        Nodes.address(settings.security().scheme(), node.text("host"), node.integer("port")).stream())
                .toList());
        nodesVersion = live.text("version");
    }

    private static Changes changes(Json json) {
        GroupView.State state = switch (json.text("state")) {
            case "open" -> GroupView.State.OPEN;
            case "awaiting-slots" -> GroupView.State.AWAITING_SLOTS;
            case "awaiting-members" -> GroupView.State.AWAITING_MEMBERS;
            default -> GroupView.State.UNKNOWN;
        };
        return new Changes(
                json.text("version"),
                json.flag("complete"),
                state,
                json.list("removed", Json.class).stream()
                        .map(HttpCoordinator::id)
                        .toList(),
                json.list("changed", Json.class).stream()
                        .map(each -> new Listing(
                                partition(each), each.optionalNumber("token").orElse(Listing.NO_TOKEN)))
                        .toList());
    }

    /** An order of an unknown type is never acknowledged, so the coordinator knows that it was not carried out. */
    private static Stream<Order> order(Json json) {
        long id = json.number("id");
        return switch (json.text("type")) {
            case "seek" -> Stream.of(new Seek(id, claim(id(json), json)));
            case "pause" -> Stream.of(new Pause(id, Set.copyOf(json.list("topics", String.class))));
            case "release" -> Stream.of(new Release(id, id(json), json.number("token")));
            default -> Stream.empty();
        };
    }

    @Override
    public void leave(long timeoutMs) {
        nodes.call("DELETE", memberPath, Map.of(), timeoutMs);
    }

    @Override
    public Grant claim(TopicPartition partition, OptionalLong offset, long timeoutMs) {
        Map<String, Object> body = new HashMap<>(Map.of("member", settings.memberId()));
        offset.ifPresent(start -> body.put("offset", start));
        Json reply = nodes.call("PUT", claimPath(partition), body, timeoutMs);
        return new Grant(claim(partition, reply), reply.number("session"));
    }

    private static Claim claim(TopicPartition partition, Json json) {
        return new Claim(partition, json.number("token"), json.number("offset"));
    }

    @Override
    public void commit(Claim claim, long offset, long timeoutMs) {
        Map<String, Object> body = Map.of("member", settings.memberId(), "token", claim.token(), "offset", offset);
        nodes.call("POST", claimPath(claim.partition()) + "/commit", body, timeoutMs);
    }

    @Override
    public void release(TopicPartition partition, long token, long timeoutMs) {
        String query = "?member=" + escape(settings.memberId()) + "&token=" + token;
        nodes.call("DELETE", claimPath(partition) + query, Map.of(), timeoutMs);
    }

    @Override
    public List<PartitionProgress> partitions(long timeoutMs) {
        return nodes.call("GET", groupPath + "/partitions", Map.of(), timeoutMs).list("partitions", Json.class).stream()
                .map(json -> new PartitionProgress(
                        partition(json), json.optionalNumber("committedOffset"), json.optionalNumber("endOffset")))
                .toList();
    }

    private static GroupView.Partition partition(Json json) {
        Optional<String> holder = json.has("holder") ? Optional.of(json.text("holder")) : Optional.empty();
        return new GroupView.Partition(id(json), json.flag("readable"), holder);
    }

    private static TopicPartition id(Json json) {
        return new TopicPartition(json.text("topic"), json.integer("partition"));
    }

    private String claimPath(TopicPartition partition) {
        return groupPath + "/claims/" + escape(partition.topic()) + "/" + partition.partition();
    }

    private static String escape(String segment) {
        // URLEncoder writes a space as a plus, which in a path is only a plus.
        return URLEncoder.encode(segment, UTF_8).replace("+", "%20");
    }
}
