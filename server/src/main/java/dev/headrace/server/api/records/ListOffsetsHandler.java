package dev.headrace.server.api.records;

import static org.apache.kafka.common.requests.ListOffsetsRequest.EARLIEST_LOCAL_TIMESTAMP;
import static org.apache.kafka.common.requests.ListOffsetsRequest.EARLIEST_PENDING_UPLOAD_TIMESTAMP;
import static org.apache.kafka.common.requests.ListOffsetsRequest.EARLIEST_TIMESTAMP;
import static org.apache.kafka.common.requests.ListOffsetsRequest.LATEST_TIERED_TIMESTAMP;
import static org.apache.kafka.common.requests.ListOffsetsRequest.LATEST_TIMESTAMP;
import static org.apache.kafka.common.requests.ListOffsetsRequest.MAX_TIMESTAMP;

import dev.headrace.cluster.View;
import dev.headrace.protocol.Refusal;
import dev.headrace.replication.PartitionLeader;
import dev.headrace.replication.ReadableReplica;
import dev.headrace.replication.Replicas;
import dev.headrace.server.api.Api;
import dev.headrace.server.api.Call;
import dev.headrace.server.api.Handler;
import dev.headrace.server.api.Permission;
import dev.headrace.server.api.guards.PartitionGuards;
import dev.headrace.server.filter.Filters;
import dev.headrace.storage.TimestampMatch;
import java.io.IOException;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.message.ListOffsetsRequestData;
import org.apache.kafka.common.message.ListOffsetsRequestData.ListOffsetsPartition;
import org.apache.kafka.common.message.ListOffsetsRequestData.ListOffsetsTopic;
import org.apache.kafka.common.message.ListOffsetsResponseData;
import org.apache.kafka.common.message.ListOffsetsResponseData.ListOffsetsPartitionResponse;
import org.apache.kafka.common.message.ListOffsetsResponseData.ListOffsetsTopicResponse;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.Errors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds offsets by time, or by one of the negative timestamps that stand for a place in the log. */
public final class ListOffsetsHandler implements Handler<ListOffsetsRequestData, ListOffsetsResponseData> {
    private static final Api<ListOffsetsRequestData> API = Api.of(
                    ApiKeys.LIST_OFFSETS,
                    ListOffsetsRequestData.class,
                    1,
                    11,
                    Permission.onTopic(AclOperation.DESCRIBE))
            .guardedBy(PartitionGuards::listOffsets);
    private static final Map<Long, Integer> FIRST_VERSION_WITH_LOOKUP = Map.of(
            LATEST_TIMESTAMP, 1,
            EARLIEST_TIMESTAMP, 1,
            MAX_TIMESTAMP, 7,
            EARLIEST_LOCAL_TIMESTAMP, 8,
            LATEST_TIERED_TIMESTAMP, 9,
            EARLIEST_PENDING_UPLOAD_TIMESTAMP, 11);
    private static final short FIRST_VERSION_WITH_EPOCH = 4;
    private static final short FIRST_VERSION_WITH_OFFSET_NOT_AVAILABLE = 5;
    private static final long NO_TIMESTAMP = -1;
    private static final Logger LOG = LoggerFactory.getLogger(ListOffsetsHandler.class);

    private final Leaders leaders;
    private final Executor disk;
    private final Filters filters;

    public ListOffsetsHandler(Replicas replicas, Executor disk, Filters filters) {
        this.leaders = new Leaders(replicas);
        this.disk = disk;
        this.filters = filters;
    }

    @Override
    public Api<ListOffsetsRequestData> api() {
        return API;
    }

    @Override
    public CompletableFuture<ListOffsetsResponseData> handle(ListOffsetsRequestData request, Call call) {
        boolean readsRecords = request.topics().stream()
                .flatMap(topic -> topic.partitions().stream())
                .anyMatch(lookup -> ViewOffsets.findsRecord(lookup.timestamp()));
        boolean filtered = readsRecords
                && request.topics().stream()
                        .anyMatch(topic -> leaders.image().views().find(topic.name()) != null);
        return CompletableFuture.supplyAsync(
                () -> answer(request, call.version()),
                filtered ? filters.threads() : readsRecords ? disk : Runnable::run);
    }

    private ListOffsetsResponseData answer(ListOffsetsRequestData request, short version) {
        Set<PartitionRef> repeated = repeated(request);
        boolean knownIsolation =
                request.isolationLevel() >= 0 && request.isolationLevel() <= IsolationLevel.READ_COMMITTED.id();
        boolean readCommitted = request.isolationLevel() == IsolationLevel.READ_COMMITTED.id();
        Set<PartitionRef> answered = new HashSet<>();
        var views = new ViewOffsets(filters, readCommitted);
        var reply = new ListOffsetsResponseData();
        for (ListOffsetsTopic topic : request.topics()) {
            var answers = new ListOffsetsTopicResponse().setName(topic.name());
            for (ListOffsetsPartition lookup : topic.partitions()) {
                var partition = PartitionRef.named(topic.name(), lookup.partitionIndex());
                if (!answered.add(partition)) {
                    continue;
                }
                ListOffsetsPartitionResponse answer = repeated.contains(partition) || !knownIsolation
                        ? failed(Errors.INVALID_REQUEST)
                        : answer(partition, lookup, version, readCommitted, views);
                answers.partitions().add(answer.setPartitionIndex(partition.index()));
            }
            if (!answers.partitions().isEmpty()) {
                reply.topics().add(answers);
            }
        }
        return reply;
    }

    private static Set<PartitionRef> repeated(ListOffsetsRequestData request) {
        Set<PartitionRef> seen = new HashSet<>();
        Set<PartitionRef> repeated = new HashSet<>();
        for (ListOffsetsTopic topic : request.topics()) {
            for (ListOffsetsPartition lookup : topic.partitions()) {
                var partition = PartitionRef.named(topic.name(), lookup.partitionIndex());
                if (!seen.add(partition)) {
                    repeated.add(partition);
                }
            }
        }
        return repeated;
    }

    private ListOffsetsPartitionResponse answer(
            PartitionRef partition,
            ListOffsetsPartition lookup,
            short version,
            boolean readCommitted,
            ViewOffsets views) {
        long timestamp = lookup.timestamp();
        if (timestamp < 0 && version < FIRST_VERSION_WITH_LOOKUP.getOrDefault(timestamp, Integer.MAX_VALUE)) {
            return failed(Errors.UNSUPPORTED_VERSION);
        }
        try {
            PartitionLeader leader = leaders.require(partition, lookup.currentLeaderEpoch());
            if (!leader.knowsEnd() && (timestamp >= LATEST_TIMESTAMP || timestamp == MAX_TIMESTAMP)) {
                // The answer could be lower than one that the last leader gave (KIP-207).
                return failed(
                        version >= FIRST_VERSION_WITH_OFFSET_NOT_AVAILABLE
                                ? Errors.OFFSET_NOT_AVAILABLE
                                : Errors.LEADER_NOT_AVAILABLE);
            }
            var answer = new ListOffsetsPartitionResponse();
            long limitOffset = readCommitted ? leader.lastStableOffset() : leader.highWatermark();
            View view = leaders.viewOver(ReadableReplica.of(leader), partition);
            Optional<TimestampMatch> found = view != null && ViewOffsets.findsRecord(timestamp)
                    ? views.find(view, leader, timestamp, limitOffset)
                    : find(leader, timestamp, limitOffset);
            found.ifPresent(match -> answer.setOffset(match.offset())
                    .setTimestamp(match.timestampMs())
                    .setLeaderEpoch(version >= FIRST_VERSION_WITH_EPOCH ? match.leaderEpoch() : -1));
            return answer;
        } catch (Refusal refusal) {
            return failed(refusal.error());
        } catch (IOException e) {
            LOG.warn("A lookup by time could not read its records: {}", e.getMessage());
            return failed(Errors.KAFKA_STORAGE_ERROR);
        }
    }

    /** As in Kafka, a record at or past the limit is not found, and no other is looked for in its place. */
    private static Optional<TimestampMatch> find(PartitionLeader leader, long timestamp, long limitOffset)
            throws IOException {
        if (timestamp >= 0) {
            return leader.firstAtOrAfter(timestamp).filter(match -> match.offset() < limitOffset);
        }
        if (timestamp == MAX_TIMESTAMP) {
            // Where no record has a timestamp, all tie and the first counts.
            Optional<TimestampMatch> latest = leader.latestByTimestamp();
            return latest.isEmpty() && leader.startOffset() < limitOffset
                    ? find(leader, EARLIEST_TIMESTAMP, limitOffset)
                    : latest.filter(match -> match.offset() < limitOffset);
        }
        if (timestamp == LATEST_TIMESTAMP) {
            return Optional.of(new TimestampMatch(limitOffset, NO_TIMESTAMP, leader.epoch()));
        }
        if (timestamp == EARLIEST_TIMESTAMP || timestamp == EARLIEST_LOCAL_TIMESTAMP) {
            long start = leader.startOffset();
            return Optional.of(new TimestampMatch(start, NO_TIMESTAMP, leader.epochAt(start)));
        }
        // The others ask about tiered storage, in which nothing is.
        return Optional.empty();
    }

    private static ListOffsetsPartitionResponse failed(Errors error) {
        return new ListOffsetsPartitionResponse().setErrorCode(error.code());
    }
}
