package dev.headrace.replication;

import dev.headrace.cluster.PartitionState;
import dev.headrace.protocol.PartitionId;
import dev.headrace.protocol.peer.Hello;
import dev.headrace.protocol.peer.Link;
import dev.headrace.replication.wire.Note;
import dev.headrace.replication.wire.NoteFormat;
import dev.headrace.replication.wire.Outbox;
import dev.headrace.storage.LogStore;
import io.netty.buffer.ByteBuf;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The links that leaders have opened to this node, and the streams on them. The replication loop owns it. */
final class Inbound {
    /** A link that opens more is closed. It is more than a cluster can have partitions. */
    private static final int MAX_STREAMS_PER_LINK = 2_000_000;

    private static final Logger LOG = LoggerFactory.getLogger(Inbound.class);

    private final LogStore store;
    private final Surroundings around;
    private final Function<PartitionId, @Nullable Replica> replicas;
    private final Set<FromLeader> links = new LinkedHashSet<>();

    /** Also once it has ended, so that an older stream that was delayed on another link is known for what it is. */
    private final Map<PartitionId, Following> latest = new HashMap<>();

    /** The streams that have come before the metadata that gives this node their replica. */
    private final Set<Following> early = new LinkedHashSet<>();

    private boolean stopped;

    Inbound(LogStore store, Surroundings around, Function<PartitionId, @Nullable Replica> replicas) {
        this.store = store;
        this.around = around;
        this.replicas = replicas;
    }

    Link.Listener newListener() {
        return new FromLeader();
    }

    /** Called when the replica's metadata has changed, or a truncation of it has ended. */
    void update(Replica replica) {
        Following following = latest.get(replica.id());
        if (following != null) {
            following.update(replica);
        }
    }

    /** A stream that is meant for a later replica of the same partition stays. */
    void forget(Replica dropped) {
        Following following = latest.get(dropped.id());
        if (following != null && dropped.equals(following.replica())) {
            latest.remove(dropped.id());
            following.end();
        }
    }

    /** Ends the streams whose replica has come and gone. */
    void imageChanged() {
        early.removeIf(following -> following.replica() != null);
        early.stream()
                .filter(following -> isTooLate(following.begin()))
                .toList()
                .forEach(Following::end);
    }

    private boolean isTooLate(Note.Begin begin) {
        PartitionState state = around.image().partition(begin.partition());
        if (state == null) {
            return around.image().wasDeleted(begin.partition().topicId());
        }
        return state.partitionEpoch() >= begin.seat().sinceEpoch()
                && state.leaderEpoch() >= begin.leaderEpoch()
                && !state.replicas().contains(around.nodeId())
                && replicas.apply(begin.partition()) == null;
    }

    void stop() {
        stopped = true;
        List.copyOf(links).forEach(FromLeader::hangUp);
    }

    private static boolean isNewer(Note.Begin next, Note.Begin known) {
        return next.leaderEpoch() == known.leaderEpoch()
                ? next.stream() > known.stream()
                : next.leaderEpoch() > known.leaderEpoch();
    }

    private final class FromLeader implements Link.Listener {
        private final Map<Long, Following> streams = new LinkedHashMap<>();
        private @Nullable Outbox outbox;
        private int leaderId;

        @Override
        public void opened(Link link, Hello hello) {
            leaderId = hello.nodeId();
            outbox = around.mailbox().outboxFor(link);
            links.add(this);
            if (stopped) {
                hangUp();
            }
        }

        @Override
        public void received(ByteBuf message) {
            try {
                NoteFormat.read(message, this::deliver);
            } catch (IndexOutOfBoundsException | IllegalArgumentException malformed) {
                LOG.warn("Node {} sent a malformed replication message: {}", leaderId, malformed.getMessage());
                hangUp();
            }
            store.submit();
        }

        private void deliver(Note note) {
            Following following = streams.get(note.stream());
            if (following != null) {
                following.received(note);
            } else if (note instanceof Note.Begin begin && outbox != null) {
                open(begin, outbox);
            } else {
                NoteFormat.discard(note);
            }
        }

        private void open(Note.Begin begin, Outbox replies) {
            Following before = latest.get(begin.partition());
            if ((before != null && !isNewer(begin, before.begin())) || isTooLate(begin)) {
                return;
            }
            if (streams.size() >= MAX_STREAMS_PER_LINK) {
                throw new IllegalArgumentException("It opened more than " + MAX_STREAMS_PER_LINK + " streams");
            }
            if (before != null) {
                before.end();
            }
            var following = new Following(begin, replies, store, around, this::ended);
            streams.put(begin.stream(), following);
            latest.put(begin.partition(), following);
            Replica replica = replicas.apply(begin.partition());
            if (replica != null) {
                following.update(replica);
            }
            if (following.replica() == null) {
                early.add(following);
            }
        }

        private void ended(Following following) {
            streams.remove(following.begin().stream());
            early.remove(following);
            if (replicas.apply(following.begin().partition()) == null) {
                latest.remove(following.begin().partition(), following);
            }
        }

        @Override
        public void closed(Link.End end, String detail) {
            hangUp();
        }

        void hangUp() {
            links.remove(this);
            List.copyOf(streams.values()).forEach(Following::end);
            if (outbox != null) {
                outbox.close();
                outbox = null;
            }
        }
    }
}
