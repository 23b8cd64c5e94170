package dev.headrace.server.browse;

import static java.util.Objects.requireNonNullElse;

import dev.headrace.cluster.Cluster;
import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.Topic;
import dev.headrace.cluster.controller.TopicAdmin;
import dev.headrace.cluster.quota.Direction;
import dev.headrace.cluster.settings.TopicSettings;
import dev.headrace.protocol.Refusal;
import dev.headrace.protocol.Text;
import dev.headrace.server.api.Permission;
import dev.headrace.server.http.Reply;
import dev.headrace.server.http.Request;
import dev.headrace.server.http.Route;
import dev.headrace.server.http.Serving;
import dev.headrace.server.quota.Toll;
import dev.headrace.server.topics.TopicApi;
import io.netty.handler.codec.http.HttpMethod;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.internal.DefaultRecordBatch;
import org.apache.kafka.common.record.internal.SimpleRecord;
import org.apache.kafka.common.utils.Utils;
import org.jspecify.annotations.Nullable;

/** The routes that find and write records. They are a client's work, so quotas hold and nothing is audited. */
public record RecordApi(Serving<Parts> parts) {
    /** What quotas know these calls by. */
    static final String CLIENT_ID = "headrace-http";

    /** What a node that serves has for them. */
    public record Parts(Cluster cluster, Searches searches, Appends appends, Toll toll) {}

    public List<Route> routes() {
        return List.of(
                Route.work(
                                HttpMethod.POST,
                                TopicApi.TOPIC + "/records/search",
                                Permission.onTopic(AclOperation.READ),
                                "Find records, by offset, time or expression",
                                this::search)
                        .shaped(RecordCalls.Search.class, RecordCalls.Found.class),
                Route.work(
                                HttpMethod.POST,
                                TopicApi.TOPIC + "/records",
                                Permission.onTopic(AclOperation.WRITE),
                                "Write one record",
                                this::write)
                        .shaped(RecordCalls.Write.class, RecordCalls.Written.class));
    }

    private CompletableFuture<Reply> search(Request request) {
        RecordCalls.Search body = request.body(RecordCalls.Search.class);
        Parts serving = parts.get();
        ClusterImage image = serving.cluster().image();
        Topic topic = TopicAdmin.existingOrView(image, request.argument("topic"));
        if (!image.settingsOf(topic).get(TopicSettings.ACCEPT_READS)) {
            throw new Refusal(
                    Errors.POLICY_VIOLATION,
                    "The records of " + Text.quote(topic.name())
                            + " cannot be read while accept.reads is false. An operator can set that to true.");
        }
        String user = request.caller().principal().getName();
        serving.toll().admit(Direction.FETCH, user, CLIENT_ID);
        return serving.searches().step(Query.of(body, topic), topic, image).thenApply(findings -> {
            serving.toll().charge(Direction.FETCH, user, CLIENT_ID, findings.sizeBytes());
            return Reply.json(findings.shown());
        });
    }

    private CompletableFuture<Reply> write(Request request) {
        RecordCalls.Write body = request.body(RecordCalls.Write.class);
        Parts serving = parts.get();
        Topic topic = TopicAdmin.existing(serving.cluster().image(), request.argument("topic"));
        byte[] key = bytesOf(body.key(), "key");
        Header[] headers = requireNonNullElse(body.headers(), List.<RecordCalls.GivenHeader>of()).stream()
                .map(header -> new RecordHeader(header.name(), bytesOf(header.value(), "headers")))
                .toArray(Header[]::new);
        var record = new SimpleRecord(System.currentTimeMillis(), key, bytesOf(body.value(), "value"), headers);
        int partition = requireNonNullElse(
                body.partition(), partitionFor(key, topic.partitions().size()));
        Query.checkHas(topic, partition);
        String user = request.caller().principal().getName();
        serving.toll().admit(Direction.PRODUCE, user, CLIENT_ID);
        serving.toll().charge(Direction.PRODUCE, user, CLIENT_ID, DefaultRecordBatch.sizeInBytes(List.of(record)));
        return serving.appends()
                .write(topic.partitionId(partition), record, request.caller())
                .thenApply(Reply::json);
    }

    private static int partitionFor(byte @Nullable [] key, int partitions) {
        return key == null
                ? ThreadLocalRandom.current().nextInt(partitions)
                : Utils.toPositive(Utils.murmur2(key)) % partitions;
    }

    private static byte @Nullable [] bytesOf(RecordCalls.@Nullable Given given, String field) {
        return given == null ? null : given.bytes(field);
    }
}
