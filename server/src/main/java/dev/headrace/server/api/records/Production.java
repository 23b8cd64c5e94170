package dev.headrace.server.api.records;

import static java.util.Objects.requireNonNull;

import dev.headrace.protocol.Batch;
import dev.headrace.protocol.Refusal;
import dev.headrace.protocol.Text;
import dev.headrace.protocol.frames.RequestFrame;
import dev.headrace.protocol.records.BatchChecker;
import dev.headrace.protocol.records.BatchEnvelope;
import dev.headrace.protocol.records.BatchRewriter;
import dev.headrace.protocol.records.BatchRules;
import dev.headrace.protocol.records.InflationLimit;
import dev.headrace.protocol.records.InvalidRecords;
import dev.headrace.replication.Acks;
import dev.headrace.replication.Guard;
import dev.headrace.replication.PartitionLeader;
import dev.headrace.replication.Placement;
import dev.headrace.replication.Unenrolled;
import dev.headrace.server.api.Call;
import dev.headrace.server.api.PipelinedHandler.Ticket;
import io.netty.buffer.ByteBuf;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.message.ProduceRequestData;
import org.apache.kafka.common.message.ProduceResponseData;
import org.apache.kafka.common.message.ProduceResponseData.NodeEndpoint;
import org.apache.kafka.common.message.ProduceResponseData.PartitionProduceResponse;
import org.apache.kafka.common.message.ProduceResponseData.TopicProduceResponse;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.resource.ResourceType;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One Produce request: checks and appends its batches in order, and replies when the last is acknowledged.
 *
 * <p>It appends on the event loop for as long as that is quick, and then moves to a codec thread for the rest, so that
 * no client's compression holds up another's requests. Acknowledgements arrive on storage threads.
 */
final class Production {
    /** About a millisecond of decompression. */
    private static final long INFLATION_BYTES_PER_TURN = 512 * 1024;

    /** A reply names at most this many records at fault: a few compressed bytes can hold a thousand. */
    static final int MAX_FAULTS = 10_000;

    private static final short FIRST_VERSION_WITH_HINTS = 10;
    private static final short FIRST_VERSION_WITH_IDS = 13;
    private static final Logger LOG = LoggerFactory.getLogger(Production.class);
    private static final ThreadLocal<BatchChecker> CHECKER = ThreadLocal.withInitial(BatchChecker::new);

    /** What came of trying a batch. Unless it is done, nothing has happened to it. */
    private enum Turn {
        DONE,
        AGAIN,
        NEEDS_CODEC_THREAD,
        NEEDS_COORDINATOR
    }

    private final ProduceHandler.Shared shared;
    private final RefusedBatches refused;
    private final LateBatches late;
    private final ProduceRequestData request;
    private final ByteBuf bytes;
    private final Call call;
    private final Ticket ticket;
    private final @Nullable Enrolling enrolling;
    private final List<ProducedBatch> batches = new ArrayList<>();

    /** The batches that await an acknowledgement, and one more until all are appended. */
    private final AtomicInteger open = new AtomicInteger(1);

    private int next;

    /** A batch is checked again after a move to a codec thread, or another question to its coordinator. */
    private int lastChecked = -1;

    private int faultsLeft = MAX_FAULTS;
    private boolean onLoop = true;
    private long inflationBytesLeft = INFLATION_BYTES_PER_TURN;

    Production(
            ProduceHandler.Shared shared,
            ProduceHandler.History history,
            ProduceRequestData request,
            RequestFrame frame,
            Call call,
            Ticket ticket) {
        this.shared = shared;
        this.refused = history.refused();
        this.late = history.late();
        this.request = request;
        this.bytes = frame.bytes();
        this.call = call;
        this.ticket = ticket;
        this.enrolling =
                request.transactionalId() == null ? null : new Enrolling(shared, request.transactionalId(), call);
        for (ProduceRequestData.TopicProduceData data : request.topicData()) {
            TopicRef topic = call.version() >= FIRST_VERSION_WITH_IDS
                    ? TopicRef.withId(data.topicId())
                    : TopicRef.named(data.name());
            for (ProduceRequestData.PartitionProduceData partition : data.partitionData()) {
                batches.add(new ProducedBatch(new PartitionRef(topic, partition.index()), partition.records(), frame));
            }
        }
    }

    void start() {
        if (refused.isOverfull()) {
            ticket.hangUp(
                    "more than " + RefusedBatches.MAX_ENTRIES + " of its batches were refused and never sent again");
            next = batches.size();
        } else if (request.acks() != 0) {
            ticket.onTimeout(request.timeoutMs(), this::reply);
        }
        appendRest();
    }

    private void appendRest() {
        Turn turn = Turn.DONE;
        try {
            while (next < batches.size() && (turn == Turn.DONE || turn == Turn.AGAIN)) {
                turn = onLoop || inflationBytesLeft >= 0 ? append(batches.get(next)) : Turn.NEEDS_CODEC_THREAD;
                next += turn == Turn.DONE ? 1 : 0;
            }
            if (turn == Turn.NEEDS_COORDINATOR) {
                shared.replicas().submit();
                askCoordinator();
                return;
            }
        } catch (RuntimeException | OutOfMemoryError e) {
            LOG.error("A Produce request failed unexpectedly. This is a bug; please report it.", e);
            ticket.hangUp("the node failed to serve a request");
            next = batches.size();
        }
        shared.replicas().submit();
        if (next < batches.size()) {
            // A codec thread is shared too, so a long request takes it in turns.
            onLoop = false;
            inflationBytesLeft = INFLATION_BYTES_PER_TURN;
            shared.codecs().execute(this::appendRest);
        } else {
            ticket.admit();
            closeOne();
        }
    }

    /** The request is not admitted meanwhile, so the connection's next one cannot overtake it. */
    private void askCoordinator() {
        onLoop = true;
        inflationBytesLeft = INFLATION_BYTES_PER_TURN;
        var unused = requireNonNull(enrolling)
                .ask(batches.subList(next, batches.size()))
                .thenRunAsync(this::appendRest, call.loop());
    }

    private Turn append(ProducedBatch batch) {
        PartitionLeader leader = null;
        Enrolling transaction = batch.isTransactional() ? enrolling : null;
        try {
            leader = admissibleLeader(batch);
            if (transaction != null && transaction.isDue(batch, leader)) {
                return Turn.NEEDS_COORDINATOR;
            }
            Guard guard = transaction == null ? null : transaction.guardFor(batch, leader);
            ByteBuf checked = check(batch, leader.policy().batches());
            if (checked == null) {
                return Turn.NEEDS_CODEC_THREAD;
            }
            RefusedBatches.Mark mark = batch.mark();
            if (transaction != null && !transaction.hasItsOwnEpoch()) {
                refuseIfLate(batch, checked, leader);
            }
            Placement placement =
                    leader.append(checked, acksFor(batch), mark != null && refused.wouldBeOvertakenBy(mark), guard);
            if (mark != null) {
                refused.stored(mark);
            }
            awaitAcknowledgement(batch, placement, leader);
        } catch (Refusal refusal) {
            if (transaction != null && refusal instanceof Unenrolled && transaction.retries(batch)) {
                return Turn.AGAIN;
            }
            // As in Kafka, a refusal of the transaction says nothing of the log.
            boolean denied = transaction != null
                    && (transaction.wasDenied(batch) || refusal.error() == Errors.INVALID_PRODUCER_EPOCH);
            refuse(
                    batch,
                    withinFaultLimit(transaction == null ? refusal : transaction.translate(refusal)),
                    denied ? null : leader);
        }
        return Turn.DONE;
    }

    /** It comes last, so that the word is fresh when the batch is appended. A refusal releases the bytes. */
    private void refuseIfLate(ProducedBatch batch, ByteBuf checked, PartitionLeader leader) {
        try {
            late.check(requireNonNull(batch.mark()), leader);
        } catch (Refusal refusal) {
            checked.release();
            throw refusal;
        }
    }

    private Refusal withinFaultLimit(Refusal refusal) {
        if (refusal instanceof InvalidRecords invalid) {
            if (invalid.faults().size() > faultsLeft) {
                return new Refusal(invalid.error(), String.valueOf(invalid.getMessage()));
            }
            faultsLeft -= invalid.faults().size();
        }
        return refusal;
    }

    private PartitionLeader admissibleLeader(ProducedBatch batch) {
        if (batch.isTransactional() && enrolling == null) {
            throw new Refusal(
                    Errors.TRANSACTIONAL_ID_AUTHORIZATION_FAILED,
                    "The batch is transactional and the request names no transactional id. Set transactional.id.");
        }
        if (batch.isTransactional() && batch.mark() == null) {
            throw new Refusal(
                    Errors.INVALID_PRODUCER_ID_MAPPING,
                    "The batch is transactional and has no producer id. Get one with InitProducerId.");
        }
        if (batch.isTransactional()) {
            call.caller()
                    .rightsIn(shared.leaders().image())
                    .require(AclOperation.WRITE, ResourceType.TRANSACTIONAL_ID, request.transactionalId());
        }
        shared.leaders().authorize(call.caller(), AclOperation.WRITE, batch.partition());
        PartitionLeader leader = shared.leaders().requireToChange(batch.partition());
        BatchEnvelope.check(bytes, batch.at(), batch.length(), call.version());
        if (request.acks() < -1 || request.acks() > 1) {
            throw new Refusal(Errors.INVALID_REQUIRED_ACKS, "acks must be 0, 1 or all (-1).");
        }
        if (leader.policy().internal()) {
            throw new Refusal(
                    Errors.INVALID_TOPIC_EXCEPTION, "Only the broker writes to an internal topic. Use another.");
        }
        if (!leader.policy().access().writes()) {
            throw new Refusal(
                    Errors.POLICY_VIOLATION,
                    "Topic " + Text.quote(leader.policy().topicName())
                            + " takes no records, as it has accept.writes=false. An operator can set that to true.");
        }
        return leader;
    }

    /** Returns the bytes to store, or null if the batch is too much work for an event loop. */
    private @Nullable ByteBuf check(ProducedBatch batch, BatchRules rules) {
        BatchChecker checker = CHECKER.get();
        long limitBytes = onLoop ? Math.min(inflationBytesLeft, shared.maxInflatedBytes()) : shared.maxInflatedBytes();
        if (lastChecked == next && Batch.hasLogAppendTime(bytes, batch.at())) {
            // The earlier check set the flag, for which a client would be refused.
            Batch.stamp(bytes, batch.at(), Batch.maxTimestamp(bytes, batch.at()), false);
        }
        try {
            boolean fitsAsItIs =
                    checker.check(bytes, batch.at(), rules, call.loop().wallClockMs(), limitBytes);
            lastChecked = next;
            if (fitsAsItIs) {
                return bytes.retainedSlice(batch.at(), batch.length());
            }
            return onLoop ? null : BatchRewriter.rewrite(bytes, batch.at(), rules);
        } catch (InflationLimit e) {
            if (limitBytes < shared.maxInflatedBytes()) {
                return null;
            }
            throw e;
        } finally {
            inflationBytesLeft -= checker.inflatedBytes();
        }
    }

    /** A transaction that lost a batch to a power cut would commit in part, so it waits for syncs on any topic. */
    private Acks acksFor(ProducedBatch batch) {
        if (request.acks() != -1) {
            return Acks.LEADER;
        }
        return batch.isTransactional() ? Acks.ALL_SYNCED : Acks.ALL_IN_SYNC;
    }

    /** Also with acks=0: the bytes are in memory until then, and the next request must see the records. */
    private void awaitAcknowledgement(ProducedBatch batch, Placement placement, PartitionLeader leader) {
        open.incrementAndGet();
        leader.whenAcknowledged(acksFor(batch), placement.endOffset(), refusal -> {
            if (refusal == null) {
                batch.acknowledge(placement, leader);
            } else {
                refuse(batch, refusal, null);
            }
            closeOne();
        });
    }

    private void refuse(ProducedBatch batch, Refusal refusal, @Nullable PartitionLeader leader) {
        RefusedBatches.Mark mark = batch.mark();
        if (mark != null
                && refusal.error().exception() instanceof RetriableException
                && batch.partition().topic().couldExist()) {
            refused.refused(mark);
        }
        batch.refuse(refusal, leader);
    }

    private void closeOne() {
        if (open.decrementAndGet() == 0) {
            ticket.settle();
            reply();
        }
    }

    private void reply() {
        if (request.acks() != 0) {
            ticket.reply(results());
            return;
        }
        // With no reply to carry an error, closing the connection is what makes the client refresh its metadata.
        batches.stream()
                .map(ProducedBatch::result)
                .filter(result -> result.errorCode() != Errors.NONE.code())
                .findFirst()
                .ifPresentOrElse(
                        failed -> ticket.hangUp("a batch with acks=0 was refused. " + failed.errorMessage()),
                        ticket::finishSilently);
    }

    private ProduceResponseData results() {
        var reply = new ProduceResponseData();
        for (ProducedBatch batch : batches) {
            TopicRef topic = batch.partition().topic();
            TopicProduceResponse entry = reply.responses().find(topic.name(), topic.id());
            if (entry == null) {
                entry = new TopicProduceResponse().setName(topic.name()).setTopicId(topic.id());
                reply.responses().add(entry);
            }
            PartitionProduceResponse result = batch.result();
            entry.partitionResponses().add(result);
            if (call.version() >= FIRST_VERSION_WITH_HINTS) {
                addHint(batch, result, reply);
            }
        }
        return reply;
    }

    private void addHint(ProducedBatch batch, PartitionProduceResponse result, ProduceResponseData reply) {
        Leaders.Hint hint = shared.leaders()
                .hint(batch.partition(), result.errorCode(), call.caller().listener());
        if (hint == null) {
            return;
        }
        result.currentLeader().setLeaderId(hint.nodeId()).setLeaderEpoch(hint.leaderEpoch());
        if (reply.nodeEndpoints().find(hint.nodeId()) == null) {
            reply.nodeEndpoints()
                    .add(new NodeEndpoint()
                            .setNodeId(hint.nodeId())
                            .setHost(hint.endpoint().host())
                            .setPort(hint.endpoint().port())
                            .setRack(hint.rack()));
        }
    }
}
