package dev.headrace.replication;

import dev.headrace.cluster.ClusterNode;
import dev.headrace.cluster.Endpoint;
import dev.headrace.protocol.peer.Hello;
import dev.headrace.protocol.peer.Link;
import dev.headrace.replication.wire.Note;
import dev.headrace.replication.wire.NoteFormat;
import dev.headrace.replication.wire.Outbox;
import io.netty.buffer.ByteBuf;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The link over which this node feeds one other, for all the partitions that it leads, and the bounds on what may be
 * outstanding on it. The replication loop owns it.
 */
final class PeerFeed implements Ticker.Busy {
    /** Past this many unacknowledged bytes, streams stop being live and read from the segments. */
    static final long MAX_UNACKNOWLEDGED_BYTES = 64L << 20;

    /** Past this many that came from the segments, reading waits. */
    static final long MAX_CATCH_UP_BYTES = 4L * SegmentRead.CHUNK_BYTES;

    private static final Logger LOG = LoggerFactory.getLogger(PeerFeed.class);

    private final Surroundings around;
    private final Map<Long, Stream> streams = new LinkedHashMap<>();
    private final Set<Runnable> awaitingLink = new LinkedHashSet<>();
    private final Deque<Stream> awaitingRead = new ArrayDeque<>();
    private ClusterNode peer;
    private @Nullable Attempt attempt;
    private @Nullable Outbox outbox;
    private boolean mayDialNow = true;
    private long unacknowledgedBytes;
    private long catchUpBytes;

    /** How long the peer has owed an answer, or -1 if it owes none. */
    private int silentTicks = -1;

    PeerFeed(ClusterNode peer, Surroundings around) {
        this.peer = peer;
        this.around = around;
    }

    int peerId() {
        return peer.id();
    }

    void update(ClusterNode next) {
        boolean anotherRun = next.incarnation() != peer.incarnation();
        peer = next;
        if (anotherRun || next.isDead()) {
            hangUp();
            mayDialNow = true;
        }
        dialIfWanted();
    }

    /** Returns a new stream, or null and runs {@code onProgress} once the link is up. */
    @Nullable
    Stream open(PartitionLeader leader, Runnable onProgress) {
        if (outbox == null) {
            awaitingLink.add(onProgress);
            dialIfWanted();
            return null;
        }
        var stream = new Stream(around.nextStreamId(), leader, this, onProgress);
        streams.put(stream.id(), stream);
        return stream;
    }

    void stopWaiting(Runnable onProgress) {
        awaitingLink.remove(onProgress);
    }

    void forget(Stream stream) {
        streams.remove(stream.id());
    }

    private void dialIfWanted() {
        if (attempt != null || awaitingLink.isEmpty() || peer.isDead()) {
            return;
        }
        if (mayDialNow) {
            mayDialNow = false;
            attempt = new Attempt();
            Endpoint address = peer.addresses().peer();
            around.peers().dial(address.host(), address.port(), attempt);
        } else {
            around.ticker().add(this);
        }
    }

    void hangUp() {
        attempt = null;
        silentTicks = -1;
        if (outbox != null) {
            outbox.close();
            outbox = null;
        }
        List.copyOf(streams.values()).forEach(Stream::end);
    }

    /** Sends a note that has no answer. */
    void tell(Note note) {
        if (outbox == null) {
            NoteFormat.discard(note);
        } else {
            outbox.add(note);
        }
    }

    /** Sends a note that the peer answers. A link that then stays silent is given up, and dialled afresh. */
    void ask(Note note) {
        tell(note);
        if (silentTicks < 0) {
            silentTicks = 0;
            around.ticker().add(this);
        }
    }

    /** Sets room aside for a live batch, if there is any. */
    boolean reserve(int bytes) {
        if (unacknowledgedBytes > 0 && unacknowledgedBytes + bytes > MAX_UNACKNOWLEDGED_BYTES) {
            return false;
        }
        unacknowledgedBytes += bytes;
        return true;
    }

    boolean isHalfFull() {
        return unacknowledgedBytes > MAX_UNACKNOWLEDGED_BYTES / 2;
    }

    void release(long bytes, boolean fromSegments) {
        if (fromSegments) {
            catchUpBytes -= bytes;
            startReads();
        } else {
            unacknowledgedBytes -= bytes;
        }
    }

    /** A partition has grown by bytes that a throttled stream will have to read. */
    void fellBehindBy(int bytes) {
        around.throttle().exempt(bytes);
    }

    void wantsToRead(Stream stream) {
        if (stream.isUrgent()) {
            awaitingRead.addFirst(stream);
        } else {
            awaitingRead.addLast(stream);
        }
        startReads();
    }

    private void startReads() {
        while (!awaitingRead.isEmpty() && catchUpBytes < MAX_CATCH_UP_BYTES) {
            Stream stream = awaitingRead.element();
            if (!stream.hasEnded() && !stream.isUrgent() && !around.throttle().allows()) {
                around.ticker().add(this);
                return;
            }
            awaitingRead.remove();
            if (!stream.hasEnded()) {
                read(stream);
            }
        }
    }

    private void read(Stream stream) {
        SegmentRead read = stream.nextRead();
        catchUpBytes += SegmentRead.CHUNK_BYTES;
        around.disk().execute(() -> {
            SegmentRead.Chunk chunk = read.run();
            around.mailbox().post(() -> {
                int bytes = chunk == null ? 0 : chunk.batches().readableBytes();
                catchUpBytes += bytes - SegmentRead.CHUNK_BYTES;
                if (!stream.isUrgent()) {
                    around.throttle().spend(bytes);
                }
                stream.readFinished(read, chunk);
                startReads();
            });
        });
    }

    @Override
    public boolean tick() {
        if (silentTicks >= 0 && ++silentTicks > around.lagTicks()) {
            LOG.info("Node {} has not answered on its replication link; dialling it again", peer.id());
            hangUp();
        }
        mayDialNow = true;
        dialIfWanted();
        startReads();
        return silentTicks >= 0;
    }

    /** One try at a link. It falls silent once the feed has moved on to another. */
    private final class Attempt implements Link.Listener {
        private boolean isCurrent() {
            return equals(attempt);
        }

        @Override
        public void opened(Link link, Hello hello) {
            if (!isCurrent() || hello.nodeId() != peer.id()) {
                link.close();
                return;
            }
            outbox = around.mailbox().outboxFor(link);
            List<Runnable> waiting = List.copyOf(awaitingLink);
            awaitingLink.clear();
            waiting.forEach(Runnable::run);
        }

        @Override
        public void received(ByteBuf message) {
            if (!isCurrent() || outbox == null) {
                message.release();
                return;
            }
            silentTicks = -1;
            try {
                NoteFormat.read(message, this::deliver);
            } catch (IndexOutOfBoundsException | IllegalArgumentException malformed) {
                LOG.warn("Node {} sent a malformed replication message: {}", peer.id(), malformed.getMessage());
                hangUp();
            }
        }

        private void deliver(Note note) {
            NoteFormat.discard(note);
            Stream stream = streams.get(note.stream());
            if (stream != null) {
                stream.received(note);
            }
        }

        @Override
        public void closed(Link.End end, String detail) {
            if (isCurrent()) {
                LOG.debug("The replication link to node {} ended: {}", peer.id(), detail);
                hangUp();
                dialIfWanted();
            }
        }
    }
}
