package dev.headrace.server.api.admin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import dev.headrace.cluster.InMemoryCluster;
import dev.headrace.cluster.Topic;
import dev.headrace.cluster.command.GiveUpLeaderships;
import dev.headrace.cluster.controller.ViewAdmin;
import dev.headrace.cluster.settings.Settings;
import dev.headrace.protocol.FakeScheduler;
import dev.headrace.server.NodeSettings;
import dev.headrace.server.api.Call;
import dev.headrace.server.api.Caller;
import dev.headrace.server.api.Handler;
import java.net.InetAddress;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.message.AlterConfigsRequestData;
import org.apache.kafka.common.message.AlterConfigsResponseData;
import org.apache.kafka.common.message.CreateTopicsRequestData;
import org.apache.kafka.common.message.CreateTopicsRequestData.CreatableTopic;
import org.apache.kafka.common.message.CreateTopicsResponseData;
import org.apache.kafka.common.message.DeleteTopicsRequestData;
import org.apache.kafka.common.message.DeleteTopicsRequestData.DeleteTopicState;
import org.apache.kafka.common.message.DeleteTopicsResponseData;
import org.apache.kafka.common.message.DescribeConfigsRequestData;
import org.apache.kafka.common.message.DescribeConfigsResponseData;
import org.apache.kafka.common.message.MetadataRequestData;
import org.apache.kafka.common.message.MetadataRequestData.MetadataRequestTopic;
import org.apache.kafka.common.message.MetadataResponseData;
import org.apache.kafka.common.protocol.ApiMessage;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.protocol.MessageUtil;
import org.apache.kafka.common.security.auth.KafkaPrincipal;
import org.junit.jupiter.api.Test;

/** Requests that the Admin client does not send, and states that a healthy node is not in. */
class RawRequestsTest {
    private final InMemoryCluster cluster = new InMemoryCluster();
    private final List<Handler<?, ?>> handlers = AdminHandlers.all(
            cluster,
            (node, asked) -> CompletableFuture.completedFuture(Map.of()),
            cluster.audit(),
            new ViewAdmin(Uuid::randomUuid, where -> {}, Runnable::run),
            NodeSettings.CATALOGUE,
            Settings.ofNode(Map.of()));
    private String listener = "default";

    @SuppressWarnings("unchecked")
    private <R extends ApiMessage> R send(ApiMessage request, int version, Class<R> replyType) {
        var handler = (Handler<ApiMessage, ?>) handlers.stream()
                .filter(each -> each.api().requestType().isInstance(request))
                .findFirst()
                .orElseThrow();
        var caller = new Caller(KafkaPrincipal.ANONYMOUS, InetAddress.getLoopbackAddress(), listener);
        ApiMessage reply = handler.handle(
                        request, new Call((short) version, "test", caller, new FakeScheduler(), 0, Runnable::run))
                .join();
        assertThatCode(() -> MessageUtil.toByteBufferAccessor(reply, (short) version))
                .doesNotThrowAnyException();
        return replyType.cast(reply);
    }

    private MetadataResponseData metadata(int version, String... names) {
        var topics = Stream.of(names)
                .map(name -> new MetadataRequestTopic().setName(name))
                .toList();
        return send(new MetadataRequestData().setTopics(topics), version, MetadataResponseData.class);
    }

    @Test
    void everyStableVersionIsServed() {
        assertThat(handlers).hasSize(17).allSatisfy(handler -> {
            assertThat(handler.api().minVersion()).isEqualTo(handler.api().key().oldestVersion());
            assertThat(handler.api().maxVersion()).isEqualTo(handler.api().key().latestVersion(false));
        });
    }

    @Test
    void noTopicsMeansAllOnlyInVersionZero() {
        assertThat(metadata(0).topics()).hasSize(1);
        assertThat(metadata(1).topics()).isEmpty();
    }

    @Test
    void aMissingTopicIsCreatedOnlyIfBothSidesAllowIt() {
        var unwilling = new MetadataRequestData()
                .setTopics(List.of(new MetadataRequestTopic().setName("a")))
                .setAllowAutoTopicCreation(false);
        assertThat(send(unwilling, 12, MetadataResponseData.class)
                        .topics()
                        .find("a")
                        .errorCode())
                .isEqualTo(Errors.UNKNOWN_TOPIC_OR_PARTITION.code());
        assertThat(metadata(12, "a", "a b").topics())
                .map(topic -> Errors.forCode(topic.errorCode()))
                .containsExactly(Errors.NONE, Errors.INVALID_TOPIC_EXCEPTION);

        cluster.alterCluster(Map.of("auto.create.topics.enable", "false"));

        assertThat(metadata(12, "b").topics().find("b").errorCode())
                .isEqualTo(Errors.UNKNOWN_TOPIC_OR_PARTITION.code());
    }

    @Test
    void aLeaderThatIsGoneOrOutOfReachIsReported() {
        cluster.createTopic("a", 1);
        listener = "outside";
        assertThat(metadata(6, "a").topics().find("a").partitions().get(0).errorCode())
                .isEqualTo(Errors.LISTENER_NOT_FOUND.code());
        assertThat(metadata(6).brokers()).isEmpty();

        listener = "default";
        cluster.submit(new GiveUpLeaderships(1, 1)).join();

        var partition = metadata(6, "a").topics().find("a").partitions().get(0);
        assertThat(partition.errorCode()).isEqualTo(Errors.LEADER_NOT_AVAILABLE.code());
        assertThat(partition.leaderId()).isEqualTo(-1);
    }

    @Test
    void aTopicNamedTwiceIsNeitherCreatedNorDeleted() {
        var creation = new CreateTopicsRequestData();
        Stream.of("twice", "twice", "once")
                .forEach(name -> creation.topics()
                        .add(new CreatableTopic()
                                .setName(name)
                                .setNumPartitions(1)
                                .setReplicationFactor((short) 1)));
        assertThat(send(creation, 2, CreateTopicsResponseData.class)
                        .topics()
                        .find("twice")
                        .errorCode())
                .isEqualTo(Errors.INVALID_REQUEST.code());
        Topic once = cluster.image().topic("once");

        var deletion = new DeleteTopicsRequestData()
                .setTopics(
                        List.of(new DeleteTopicState().setName("once"), new DeleteTopicState().setTopicId(once.id())));

        assertThat(send(deletion, 6, DeleteTopicsResponseData.class).responses())
                .map(result -> Errors.forCode(result.errorCode()))
                .containsExactly(Errors.INVALID_REQUEST);
        assertThat(cluster.image().topics()).extracting(Topic::name).containsExactly(Topic.OFFSETS, "once");
    }

    @Test
    void deletionCanBeTurnedOff() {
        cluster.createTopic("a", 1);
        cluster.alterCluster(Map.of("delete.topic.enable", "false"));
        var request = new DeleteTopicsRequestData().setTopicNames(List.of("a"));

        assertThat(send(request, 2, DeleteTopicsResponseData.class)
                        .responses()
                        .find("a")
                        .errorCode())
                .isEqualTo(Errors.INVALID_REQUEST.code());
        assertThat(send(request, 3, DeleteTopicsResponseData.class)
                        .responses()
                        .find("a")
                        .errorCode())
                .isEqualTo(Errors.TOPIC_DELETION_DISABLED.code());
        assertThat(cluster.image().topic("a")).isNotNull();
    }

    @Test
    void theOldAlterReplacesEverythingButWhatAnInternalTopicNeeds() {
        cluster.createTopic("a", 1, Map.of("retention.ms", "1"));
        var request = new AlterConfigsRequestData();
        for (String name : List.of("a", Topic.OFFSETS)) {
            var resource = new AlterConfigsRequestData.AlterConfigsResource()
                    .setResourceType(ConfigResource.Type.TOPIC.id())
                    .setResourceName(name);
            resource.configs()
                    .add(new AlterConfigsRequestData.AlterableConfig()
                            .setName("segment.ms")
                            .setValue("2"));
            request.resources().add(resource);
        }

        assertThat(send(request, 0, AlterConfigsResponseData.class).responses())
                .map(result -> Errors.forCode(result.errorCode()))
                .containsExactly(Errors.NONE, Errors.INVALID_CONFIG);
        assertThat(cluster.image().topic("a").overrides()).isEqualTo(Map.of("segment.ms", "2"));
    }

    @Test
    void aSmallRequestCannotAskForAnEnormousReply() {
        var resource = new DescribeConfigsRequestData.DescribeConfigsResource()
                .setResourceType(ConfigResource.Type.BROKER.id())
                .setResourceName("1");
        var request = new DescribeConfigsRequestData().setResources(Collections.nCopies(20_000, resource));

        assertThat(send(request, 4, DescribeConfigsResponseData.class).results())
                .allMatch(result -> result.errorCode() == Errors.INVALID_REQUEST.code()
                        && result.configs().isEmpty());
    }
}
