package dev.headrace.server.calls;

import static org.assertj.core.api.Assertions.assertThat;

import dev.headrace.cluster.Cluster;
import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.Command;
import dev.headrace.cluster.Topic;
import dev.headrace.coordinator.GroupCoordinator;
import dev.headrace.protocol.Batches;
import dev.headrace.protocol.PartitionId;
import dev.headrace.protocol.Refusal;
import dev.headrace.protocol.Scheduler;
import dev.headrace.protocol.peer.Hello;
import dev.headrace.protocol.peer.Link;
import dev.headrace.protocol.peer.Peers;
import dev.headrace.replication.LoneNode;
import dev.headrace.server.browse.BrowseCalls;
import dev.headrace.server.filter.Filters;
import dev.headrace.server.flow.FlowCalls;
import dev.headrace.server.groups.Coordinators.Here;
import dev.headrace.server.groups.Groups;
import dev.headrace.server.lag.LagCalls;
import dev.headrace.server.listeners.Listener;
import dev.headrace.server.steering.SteeringWire;
import dev.headrace.server.usage.UsageCalls;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.message.OffsetCommitRequestData;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.SimpleRecord;

/**
 * One node puts each of its questions to another, which leads a small topic on a simulated disk, and the fuzzer replaces
 * the content of the call or of its answer. The topic takes no records, so that an append leaves nothing behind.
 */
public final class FuzzedQuestions {
    /** The content of one call or answer, as the nodes write it, and the check of another in its place. */
    public final class Content {
        private final Asked question;
        private final boolean ofAnswer;

        private Content(Asked question, boolean ofAnswer) {
            this.question = question;
            this.ofAnswer = ofAnswer;
        }

        public byte[] sample() {
            var seen = new ArrayList<byte[]>();
            exchange(content -> {
                seen.add(content);
                return content;
            });
            assertThat(wire.refused).as("the call is refused").isFalse();
            assertThat(seen).hasSize(1);
            return seen.get(0);
        }

        public void check(byte[] content) {
            exchange(written -> content);
        }

        /** The call is answered without time passing, and the asker has a result or a declared refusal. */
        private void exchange(UnaryOperator<byte[]> change) {
            wire.onCall = ofAnswer ? UnaryOperator.identity() : change;
            wire.onAnswer = ofAnswer ? change : UnaryOperator.identity();
            CompletableFuture<?> result = question.get();
            node.sync();

            assertThat(result).isDone();
            try {
                result.join();
            } catch (CompletionException failure) {
                assertThat(failure.getCause()).isInstanceOfAny(Refusal.class, UncheckedIOException.class);
            }
        }
    }

    private static final int HEAD_BYTES = Long.BYTES + 1;

    private final LoneNode node = new LoneNode();
    private final Loopback wire = new Loopback();
    private final List<Content> contents = new ArrayList<>();

    public FuzzedQuestions() {
        var groups = new Groups(node.replicas, node.writer, node.writer, node.writer);
        node.cluster.subscribe(groups);
        // From the future, so that the age of their lag is the same in every run.
        SimpleRecord record = Batches.record(Long.MAX_VALUE - 1, "key", "value");
        node.create("orders", Map.of("accept.writes", "false"))
                .append(Batches.buffer(MemoryRecords.withRecords(Compression.NONE, record, record, record)));
        node.sync();
        commitAnOffset(groups.coordinator());

        questionsOf(groups.forRoutes(node.cluster, new NodeCalls(wire), null));
        node.sync();
        var asker = new NodeCalls(wire);
        for (Asked question : questionsOf(groups.forRoutes(new SeenFromElsewhere(node.cluster), asker, null))) {
            contents.add(new Content(question, false));
            contents.add(new Content(question, true));
        }
    }

    public List<Content> contents() {
        return contents;
    }

    private void commitAnOffset(GroupCoordinator coordinator) {
        var topic = new OffsetCommitRequestData.OffsetCommitRequestTopic()
                .setName("orders")
                .setPartitions(List.of(new OffsetCommitRequestData.OffsetCommitRequestPartition()));
        var reply = coordinator.commitOffsets(
                new OffsetCommitRequestData().setGroupId("group").setTopics(List.of(topic)), (short) 9);
        node.sync();
        assertThat(reply.getNow(null).topics().get(0).partitions().get(0).errorCode())
                .isZero();
    }

    /** From now on that node also answers them. */
    private List<Asked> questionsOf(Here here) {
        Topic topic = node.cluster.image().topic("orders");
        PartitionId partition = topic.partitionId(0);
        var filters = new Filters(node.store.tagIndex(), node.writer, () -> 0);
        var questions = new ArrayList<Asked>();
        questions.add(() -> here.bounds().of(List.of(partition)));
        questions.add(LagCalls.of(here, filters, partition));
        questions.add(FlowCalls.of(here, partition));
        questions.addAll(SteeringWire.questions(here, partition));
        questions.addAll(UsageCalls.of(here, topic.id()));
        questions.addAll(BrowseCalls.of(here, filters, topic));
        return questions;
    }

    private record SeenFromElsewhere(Cluster cluster) implements Cluster {
        @Override
        public int localNodeId() {
            return cluster.localNodeId() + 1;
        }

        @Override
        public ClusterImage image() {
            return cluster.image();
        }

        @Override
        public Subscription subscribe(Listener listener) {
            return cluster.subscribe(listener);
        }

        @Override
        public <R> CompletableFuture<R> submit(Command<R> command) {
            throw new AssertionError("A question changed the metadata");
        }
    }

    /** The network of both nodes. Only the first to accept links is ever dialled. */
    private final class Loopback implements Peers {
        UnaryOperator<byte[]> onCall;
        UnaryOperator<byte[]> onAnswer;
        boolean refused;
        private Supplier<Link.Listener> answerers;

        @Override
        public Scheduler loop() {
            return node.writer;
        }

        @Override
        public void accept(Supplier<Link.Listener> listeners) {
            answerers = answerers == null ? listeners : answerers;
        }

        @Override
        public void dial(String host, int port, Link.Listener caller) {
            Link.Listener answerer = answerers.get();
            loop().execute(() -> {
                answerer.opened(new Towards(caller, true), new Hello("test", 2, (short) 1));
                caller.opened(new Towards(answerer, false), new Hello("test", 1, (short) 1));
            });
        }
    }

    private final class Towards implements Link {
        private final Link.Listener receiver;
        private final boolean carriesAnswers;

        Towards(Link.Listener receiver, boolean carriesAnswers) {
            this.receiver = receiver;
            this.carriesAnswers = carriesAnswers;
        }

        @Override
        public void send(ByteBuf... parts) {
            ByteBuf whole = Unpooled.wrappedBuffer(parts);
            byte[] head = ByteBufUtil.getBytes(whole.readSlice(HEAD_BYTES));
            byte[] content = (carriesAnswers ? wire.onAnswer : wire.onCall).apply(ByteBufUtil.getBytes(whole));
            whole.release();
            wire.refused = carriesAnswers && head[Long.BYTES] == 0;
            node.writer.execute(() -> receiver.received(Unpooled.wrappedBuffer(head, content)));
        }

        @Override
        public void flush() {}

        @Override
        public void close() {
            throw new AssertionError("A call's content ended the link");
        }
    }
}
