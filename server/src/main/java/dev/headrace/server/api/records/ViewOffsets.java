package dev.headrace.server.api.records;

import static org.apache.kafka.common.requests.ListOffsetsRequest.MAX_TIMESTAMP;

import dev.headrace.cluster.View;
import dev.headrace.protocol.Refusal;
import dev.headrace.replication.PartitionLeader;
import dev.headrace.replication.ReadableReplica;
import dev.headrace.server.filter.Budget;
import dev.headrace.server.filter.Filters;
import dev.headrace.server.filter.ViewPartition;
import dev.headrace.server.filter.ViewTimes;
import dev.headrace.storage.TimestampMatch;
import java.io.IOException;
import java.util.Optional;
import org.apache.kafka.common.errors.OffsetOutOfRangeException;
import org.apache.kafka.common.protocol.Errors;

/** The lookups of one ListOffsets request that find a record, which in a view has to be one that it shows. It blocks. */
final class ViewOffsets {
    private final Filters filters;
    private final boolean readCommitted;
    private final Budget budget;

    ViewOffsets(Filters filters, boolean readCommitted) {
        this.filters = filters;
        this.readCommitted = readCommitted;
        this.budget = filters.budgetOfLookup();
    }

    static boolean findsRecord(long timestamp) {
        return timestamp >= 0 || timestamp == MAX_TIMESTAMP;
    }

    Optional<TimestampMatch> find(View view, PartitionLeader leader, long timestamp, long limitOffset)
            throws IOException {
        var replica = ReadableReplica.of(leader);
        ViewPartition partition = filters.open(view, replica, readCommitted);
        try {
            if (timestamp == MAX_TIMESTAMP) {
                return new ViewTimes(partition, replica.startOffset(), limitOffset, budget).latest();
            }
            Optional<TimestampMatch> inSource = leader.firstAtOrAfter(timestamp);
            return inSource.isEmpty()
                    ? inSource
                    : new ViewTimes(partition, inSource.get().offset(), limitOffset, budget).firstAtOrAfter(timestamp);
        } catch (OffsetOutOfRangeException overtaken) {
            throw new Refusal(Errors.LEADER_NOT_AVAILABLE, "Retention overtook the search. Ask again.");
        }
    }
}
