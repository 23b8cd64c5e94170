package dev.headrace.cluster.forming;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.ClusterNode;
import dev.headrace.cluster.Departure;
import dev.headrace.cluster.format.FormatException;
import dev.headrace.protocol.Scheduler;
import dev.headrace.protocol.peer.Hello;
import dev.headrace.protocol.peer.Link;
import dev.headrace.protocol.peer.Peers;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.util.List;
import java.util.function.Supplier;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Answers the calls of other nodes, for as long as the peer port is open. The forming service's thread owns it. */
final class Reception {
    private static final Logger LOG = LoggerFactory.getLogger(Reception.class);

    /** How long a caller may keep its link. */
    private static final long LINK_TIMEOUT_MS = 5_000;

    private final Knowledge knowledge;
    private final Dismissal dismissal;
    private final Peers peers;
    private final Supplier<List<Uuid>> found;
    private final Sponsor sponsor;

    Reception(Knowledge knowledge, Dismissal dismissal, Peers peers, Supplier<List<Uuid>> found) {
        this.knowledge = knowledge;
        this.dismissal = dismissal;
        this.peers = peers;
        this.found = found;
        sponsor = new Sponsor(knowledge.self(), peers);
    }

    void open() {
        peers.accept(Caller::new);
    }

    private Introduction answer(Call call) {
        if (call.purpose() instanceof Call.Missing missing) {
            dismissal.check(missing, call.caller());
        }
        return new Introduction(knowledge.self(), found.get(), knowledge.store().founding(), verdictOn(call));
    }

    private Verdict verdictOn(Call call) {
        Candidate caller = call.caller();
        ClusterImage image = knowledge.image();
        Insider insider = knowledge.insider();
        Departure departure = image.departureOf(caller.directoryId());
        if (departure != null) {
            return new Verdict.Departed(departure);
        }
        if (dismissal.isDecided()) {
            return new Verdict.Pending("it is no longer a member; name another node");
        }
        if (insider != null && call.purpose() instanceof Call.Returning returning && isOwn(returning.clusterId())) {
            insider.locate().accept(caller.directoryId(), caller.addresses().raft());
        }
        boolean joining = call.purpose() instanceof Call.Joining wish && isOwn(wish.clusterId());
        ClusterNode entry = image.nodeWithDirectory(caller.directoryId());
        if (entry != null) {
            ClusterNode controller =
                    insider == null ? null : image.node(insider.controllerId().getAsInt());
            return joining
                    ? new Verdict.Admitted(List.copyOf(image.nodes()))
                    : new Verdict.Known(
                            entry,
                            controller == null ? null : controller.addresses().peer());
        }
        if (insider == null || !insider.cluster().image().isFormed()) {
            return new Verdict.Pending("it is starting, or waiting for a majority of the voters");
        }
        return joining ? sponsor.consider(caller, insider.cluster()) : new Verdict.Pending("it has not been asked yet");
    }

    private boolean isOwn(String clusterId) {
        Founding founding = knowledge.store().founding();
        return founding != null && founding.clusterId().equals(clusterId);
    }

    private final class Caller implements Link.Listener {
        /** Null again once it has brought its call. */
        private @Nullable Link unasked;

        private Scheduler.@Nullable Timer deadline;

        @Override
        public void opened(Link link, Hello peer) {
            unasked = link;
            deadline = peers.loop().schedule(LINK_TIMEOUT_MS, link::close);
        }

        @Override
        public void received(ByteBuf message) {
            byte[] bytes = ByteBufUtil.getBytes(message);
            message.release();
            Link link = unasked;
            unasked = null;
            if (link == null) {
                return;
            }
            try {
                link.send(Unpooled.wrappedBuffer(answer(Call.decode(bytes)).encode()));
                link.flush();
            } catch (FormatException e) {
                LOG.debug("Not answering a call that {}", e.getMessage());
                link.close();
            }
        }

        @Override
        public void closed(Link.End end, String detail) {
            if (deadline != null) {
                deadline.cancel();
            }
        }
    }
}
