package dev.headrace.server.browse;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.View;
import dev.headrace.protocol.PartitionId;
import dev.headrace.protocol.Refusal;
import dev.headrace.replication.PartitionLeader;
import dev.headrace.replication.ReadableReplica;
import dev.headrace.replication.Replicas;
import dev.headrace.server.filter.Budget;
import dev.headrace.server.filter.Expression;
import dev.headrace.server.filter.Filters;
import dev.headrace.server.filter.RecordScan;
import dev.headrace.server.filter.ViewPartition;
import dev.headrace.storage.TimestampMatch;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import org.apache.kafka.common.errors.OffsetOutOfRangeException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes one step of a search through partitions that this node leads. It blocks, and the search thread owns it. */
final class LocalSearch {
    private static final Logger LOG = LoggerFactory.getLogger(LocalSearch.class);
    /** After it, the remaining partitions only say where they begin, and wait for the next step. */
    private static final long WORK_NANOS = TimeUnit.SECONDS.toNanos(2);

    private static final int FIRST_WINDOW = 16;

    private final Replicas replicas;
    private final Filters filters;
    private final Query query;
    private final @Nullable Expression where;
    private final Needle needle;
    private final Budget budget;
    private final Findings findings;

    LocalSearch(Replicas replicas, Filters filters, Query query, @Nullable Expression where) {
        this.replicas = replicas;
        this.filters = filters;
        this.query = query;
        this.where = where;
        this.needle = new Needle(query.contains());
        this.budget = filters.budgetOfLookup();
        this.findings = new Findings(query);
    }

    /** A partition that cannot be read here is left out. */
    Findings run(BooleanSupplier abandoned) {
        long beganNanos = System.nanoTime();
        var starts = new ArrayList<>(query.starts());
        // So that it is not always the same ones for which time runs out.
        Collections.shuffle(starts);
        for (RecordCalls.Position start : starts) {
            if (abandoned.getAsBoolean()) {
                break;
            }
            try {
                search(start, System.nanoTime() - beganNanos < WORK_NANOS);
            } catch (Refusal | OffsetOutOfRangeException | IOException e) {
                LOG.debug("Partition {} of {} cannot be searched", start.partition(), query.topicId(), e);
            }
        }
        return findings;
    }

    private void search(RecordCalls.Position start, boolean hasTime) throws IOException {
        // One image for both, or a view that is deleted just now could leave its reader with the whole source.
        ClusterImage image = replicas.image();
        View view = image.views().find(query.topicId());
        PartitionLeader leader = replicas.leader(image.storedIn(new PartitionId(query.topicId(), start.partition())));
        if (leader == null || !leader.knowsEnd() || !leader.policy().access().reads()) {
            return;
        }
        leader.checkServing();
        var replica = ReadableReplica.of(leader);
        ViewPartition shown = view == null ? null : filters.open(view, replica, query.readCommitted());
        var scan = new RecordScan(replica, shown, where, query.readCommitted(), budget.share());
        long wanted = query.timeMs() == Query.NO_TIME
                ? start.offset()
                : leader.firstAtOrAfter(query.timeMs())
                        .map(TimestampMatch::offset)
                        .orElse(Long.MAX_VALUE);
        long first = replica.startOffset();
        long from = Math.max(first, Math.min(wanted, scan.endOffset()));
        if (!query.backward() && wanted > from && wanted <= replica.highWatermark()) {
            // An open transaction hides what lies between. Going back to it would show records twice, or too early.
            from = wanted;
        }
        var found = new ArrayList<Copied>();
        long reached = from;
        if (hasTime && scan.hasBudget()) {
            reached = query.backward()
                    ? backward(scan, start.partition(), from, first, found)
                    : forward(scan, start.partition(), from, found);
        }
        boolean atEnd = query.backward() ? reached <= first : reached >= scan.endOffset();
        findings.add(new Findings.Part(
                found, List.of(new Findings.Stop(start.partition(), reached, atEnd)), scan.judged(), scan.failed()));
    }

    private long forward(RecordScan scan, int partition, long from, List<Copied> found) throws IOException {
        var sizeBytes = new AtomicLong();
        return scan.visit(from, Math.max(from, scan.endOffset()), 1, record -> {
            if (!needle.isIn(record)) {
                return true;
            }
            Copied copy = Copied.of(record, partition, query.maxFieldBytes());
            found.add(copy);
            return found.size() < query.limit() && sizeBytes.addAndGet(copy.sizeBytes()) < Findings.MAX_BYTES;
        });
    }

    /** A log is read forwards, so this reads ever longer windows, each before the last. */
    private long backward(RecordScan scan, int partition, long from, long first, List<Copied> found)
            throws IOException {
        long reached = from;
        long bytesLeft = Findings.MAX_BYTES;
        for (long span = FIRST_WINDOW; reached > first && found.size() < query.limit() && bytesLeft > 0; span *= 2) {
            long begin = Math.max(first, reached - span);
            var window = new Newest(query.limit() - found.size(), bytesLeft);
            long judged = scan.visit(begin, reached, span == FIRST_WINDOW ? FIRST_WINDOW : 0, record -> {
                if (needle.isIn(record)) {
                    window.add(Copied.of(record, partition, query.maxFieldBytes()));
                }
                return true;
            });
            if (judged < reached) {
                // Its newest records are the ones that were not seen.
                scan.uncountLastVisit();
                break;
            }
            found.addAll(window.records);
            if (window.droppedAny) {
                return window.records.getLast().offset();
            }
            bytesLeft -= window.sizeBytes;
            reached = begin;
        }
        return reached;
    }

    /** The last records that it was given, the newest first. It always keeps one. */
    private static final class Newest {
        private final int maxCount;
        private final long maxBytes;
        final ArrayDeque<Copied> records = new ArrayDeque<>();
        long sizeBytes;
        boolean droppedAny;

        Newest(int maxCount, long maxBytes) {
            this.maxCount = maxCount;
            this.maxBytes = maxBytes;
        }

        void add(Copied record) {
            records.addFirst(record);
            sizeBytes += record.sizeBytes();
            while (records.size() > 1 && (records.size() > maxCount || sizeBytes > maxBytes)) {
                sizeBytes -= records.removeLast().sizeBytes();
                droppedAny = true;
            }
        }
    }
}
