package dev.headrace.systemtests.differential;

import static dev.headrace.systemtests.differential.DiscoveryScenarios.metadata;
import static dev.headrace.systemtests.differential.ListOffsetsScenarios.listOffsets;
import static dev.headrace.systemtests.differential.ListOffsetsScenarios.lookup;

import com.fasterxml.jackson.databind.node.ArrayNode;
import dev.headrace.systemtests.harness.WireClient;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.message.ProduceRequestData;
import org.apache.kafka.common.protocol.ApiKeys;
import org.awaitility.Awaitility;

/**
 * What a scenario talks to: one broker, without knowing which. The {@code compare} methods put a reply into the
 * transcript under a label; the others only set the scene. Owned by the thread that plays the scenario.
 */
final class Script implements AutoCloseable {
    /** Begins the name of every topic and group that a scenario makes. */
    private static final String MARK = "case-";

    private static final int VERSION_POSITION = 6;

    private final Side side;
    private final List<ApiKeys> varied;
    private final int version;
    private final String prefix;
    private final Transcript transcript;
    private final List<WireClient> connections = new ArrayList<>();
    private WireClient connection;

    Script(Side side, String scenario, List<ApiKeys> varied, int version) {
        this.side = side;
        this.varied = varied;
        this.version = version;
        this.prefix = MARK + scenario.replace('.', '-') + "-v" + version + "-";
        this.transcript = new Transcript(new Normaliser(side));
        this.connection = connect();
    }

    /** The version that this run of the scenario is about. */
    int version() {
        return version;
    }

    int version(ApiKeys api) {
        int newest = api.latestVersion(false);
        return varied.contains(api) ? Math.max(api.oldestVersion(), Math.min(version, newest)) : newest;
    }

    Side side() {
        return side;
    }

    int nodeId() {
        return side.nodeId();
    }

    /** A name that no other run uses. */
    String name(String suffix) {
        return prefix + suffix;
    }

    Reply compare(String label, Request request) {
        return compareAt(version(request.api()), label, request);
    }

    Reply compareAt(int otherVersion, String label, Request request) {
        return transcript.add(label, request.api(), otherVersion, call(request, otherVersion));
    }

    /** Compares a list of everything on the broker, less what belongs to other scenarios running beside this one. */
    void compareListing(String label, Request request) {
        Reply reply = compare(label, request);
        for (String list : List.of("topics", "groups", "configResources")) {
            for (var entries : reply.json().findValues(list)) {
                ((ArrayNode) entries)
                        .removeIf(entry -> entry.valueStream()
                                .anyMatch(field -> field.asText().startsWith(MARK)
                                        && !field.asText().startsWith(prefix)));
            }
        }
    }

    /** For a request that has no reply: compares whether the connection outlives it. */
    void compareUnanswered(String label, Request request) {
        connection.send(request.message(), version(request.api()));
        Reply next = call(DiscoveryScenarios.apiVersions(), 0);
        transcript.add(
                label, request.api(), version(request.api()), next.succeeded() ? Reply.outcome("silence") : next);
    }

    /** Sends the nearest version that has a schema under the number of one that has none. */
    void compareUnserved(String label, Request request, int claimedVersion) {
        ApiKeys api = request.api();
        int nearest = Math.max(api.oldestVersion(), Math.min(claimedVersion, api.latestVersion(false)));
        byte[] frame = WireClient.frame(request.message(), nearest, 0, "differential");
        ByteBuffer.wrap(frame).putShort(VERSION_POSITION, (short) claimedVersion);
        connection.sendRaw(frame);
        int replyVersion = api == ApiKeys.API_VERSIONS ? 0 : nearest;
        transcript.add(
                label, api, claimedVersion, receive(connection, new WireClient.Sent(api, (short) replyVersion, 0)));
    }

    /** Compares a fact that the scenario worked out from values that are themselves not comparable. */
    void observe(String label, boolean fact) {
        transcript.add(label, varied.get(0), version, Reply.outcome(Boolean.toString(fact)));
    }

    /** Sends a request that the broker may hold, on a connection of its own. */
    Pending start(Request request) {
        WireClient own = connect();
        WireClient.Sent sent = own.send(request.message(), version(request.api()));
        return label -> transcript.add(label, sent.api(), sent.version(), receive(own, sent));
    }

    interface Pending {
        Reply compare(String label);
    }

    /** Sends a request that must succeed. */
    Reply prepare(Request request) {
        Reply reply = call(request, version(request.api()));
        if (!reply.succeeded()) {
            throw new AssertionError(request.api() + " failed with " + reply.json());
        }
        return reply;
    }

    /** Repeats a request until its reply meets the condition. */
    Reply await(Request request, Predicate<Reply> condition) {
        return await(() -> request, condition);
    }

    /** The same, for a request that depends on the replies so far. */
    Reply await(Supplier<Request> request, Predicate<Reply> condition) {
        return await(request, version(request.get().api()), condition);
    }

    private Reply await(Supplier<Request> request, int atVersion, Predicate<Reply> condition) {
        return Awaitility.await(request.get().api().name)
                .pollInSameThread()
                .dontCatchUncaughtExceptions()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(20))
                .atMost(Side.PATIENCE)
                .until(() -> call(request.get(), atVersion), condition);
    }

    /** Creates a topic and waits until it serves. Each setting is {@code name=value}. */
    Topic createTopic(String suffix, int partitions, String... settings) {
        prepare(TopicScenarios.create(TopicScenarios.topic(name(suffix), partitions, settings)));
        return awaitPartitions(name(suffix), partitions);
    }

    /** Kafka replies to a creation before its broker has heard of it, and lists partitions before it leads them. */
    Topic awaitPartitions(String name, int count) {
        Fields[] all = IntStream.range(0, count).mapToObj(i -> lookup(i, -1)).toArray(Fields[]::new);
        await(listOffsets(new Topic(name, Uuid.ZERO_UUID), all), Reply::succeeded);
        return describe(name);
    }

    void deleteTopic(Topic topic) {
        prepare(TopicScenarios.delete(this, topic.name()));
        awaitDeletion(topic);
    }

    void awaitDeletion(Topic topic) {
        await(listOffsets(topic, lookup(0, -1)), reply -> !reply.succeeded());
    }

    Topic offsetsTopic() {
        return describe("__consumer_offsets");
    }

    private Topic describe(String name) {
        Reply reply = await(
                () -> metadata(name).with("allowAutoTopicCreation: false"),
                ApiKeys.METADATA.latestVersion(false),
                Reply::succeeded);
        String id = reply.text("/topics/0/topicId");
        transcript.normaliser().topicId(id, name);
        return new Topic(name, Uuid.fromString(id));
    }

    long newProducerId() {
        return await(IdempotenceScenarios.initProducerId(), Reply::succeeded).number("/producerId");
    }

    void nameMember(String memberId, String name) {
        transcript.normaliser().nameMember(memberId, name);
    }

    Transcript transcript() {
        return transcript;
    }

    private Reply call(Request request, int atVersion) {
        if (!isVerified(request)) {
            return exchange(request, atVersion);
        }
        // Kafka verifies the requests that wait together in one go, and words every refusal for the first's version.
        synchronized (side.broker()) {
            return exchange(request, atVersion);
        }
    }

    /** Whether the broker asks the transaction's coordinator before it replies. */
    private static boolean isVerified(Request request) {
        return request.api() == ApiKeys.TXN_OFFSET_COMMIT
                || (request.message() instanceof ProduceRequestData produce && produce.transactionalId() != null);
    }

    private Reply exchange(Request request, int atVersion) {
        try {
            return receive(connection, connection.send(request.message(), atVersion));
        } catch (WireClient.ClosedException closedBeforeSending) {
            return closed(connection);
        }
    }

    private Reply receive(WireClient from, WireClient.Sent sent) {
        return from.receiveUnlessClosed(sent)
                .map(message -> Reply.of(message, sent.version()))
                .orElseGet(() -> closed(from));
    }

    private Reply closed(WireClient which) {
        if (which.equals(connection)) {
            connection = connect();
        }
        return Reply.outcome(Reply.CLOSED);
    }

    private WireClient connect() {
        WireClient client = side.connect();
        connections.add(client);
        return client;
    }

    @Override
    public void close() {
        connections.forEach(WireClient::close);
    }
}
