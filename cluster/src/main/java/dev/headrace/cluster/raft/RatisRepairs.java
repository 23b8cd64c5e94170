package dev.headrace.cluster.raft;

import java.io.Closeable;
import java.io.IOException;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.apache.ratis.grpc.server.GrpcServicesImpl;
import org.apache.ratis.proto.RaftProtos.RaftPeerRole;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.server.RaftConfiguration;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.leader.FollowerInfo;
import org.apache.ratis.server.leader.LogAppender;
import org.apache.ratis.server.storage.RaftStorage;
import org.apache.ratis.server.storage.RaftStorageMetadataFile;
import org.apache.ratis.util.LifeCycle;
import org.apache.ratis.util.PeerProxyMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What Ratis 3.3 gets wrong when members move, change their roles or vote, and offers no call to put right. These reach
 * into its private parts, as only {@link RatisThreads} also does. {@code MembershipFaultsTest} or {@code VoteFileTest}
 * needs each, and {@code RatisRepairsTest} keeps an upgrade from passing without them.
 */
final class RatisRepairs {
    private static final Logger LOG = LoggerFactory.getLogger(RatisRepairs.class);

    private RatisRepairs() {}

    /** Ratis dials the first address that it is given for a peer for as long as it runs. */
    static void dial(RaftServer server, RaftPeer peer) {
        PeerProxyMap<?> proxies = ((GrpcServicesImpl) server.getServerRpc()).getProxies();
        Map<?, ?> byId = (Map<?, ?>) read(proxies, "peers");
        synchronized (read(proxies, "resetLock")) {
            // A configuration that arrives meanwhile may put its own address in the gap.
            while (true) {
                proxies.addRaftPeers(List.of(peer));
                Object held = byId.get(peer.getId());
                if (held == null
                        || ((RaftPeer) call(held, "getPeer")).getAddress().equals(peer.getAddress())) {
                    return;
                }
                byId.remove(peer.getId());
                ((Optional<?>) call(held, "setNullProxyAndClose")).ifPresent(old -> hangUp((Closeable) old));
            }
        }
    }

    /** Closing waits some seconds for the calls that are under way. */
    private static void hangUp(Closeable channel) {
        Runnable close = () -> {
            try {
                channel.close();
            } catch (IOException e) {
                LOG.debug("A channel to a node's former address did not close", e);
            }
        };
        var thread = new Thread(close, "headrace-raft-hang-up");
        thread.setDaemon(true);
        thread.start();
    }

    /**
     * Gives this server the role that its latest configuration names. Left alone, a demoted voter shuts down at its next
     * election timeout; and a server that is promoted, or restarts, in the middle of a change refuses every vote, even
     * where no leader can be elected without it.
     */
    static void takeRole(RaftServer.Division division) {
        if (isInRole(division)) {
            return;
        }
        synchronized (division) {
            if (!isInRole(division)) {
                if (division.getInfo().getLifeCycleState() == LifeCycle.State.STARTING) {
                    call(division, "startAsPeer", roleOf(division));
                } else {
                    call(division, "setRole", roleOf(division), "configuration");
                }
            }
        }
    }

    /**
     * Lets a listener answer a candidate. In Raft it is the candidate's configuration that says whose votes count; but a
     * Ratis listener refuses, so one that has not heard of its promotion would keep out the leader that could tell it.
     * The lock is not held meanwhile, since a vote waits for a thread that takes it.
     */
    static void asVoter(RaftServer.Division division, Runnable answer) {
        boolean listening;
        synchronized (division) {
            listening = division.getInfo().isListener();
            if (listening) {
                call(division, "setRole", RaftPeerRole.FOLLOWER, "vote");
            }
        }
        try {
            answer.run();
        } finally {
            if (listening) {
                takeRole(division);
            }
        }
    }

    private static boolean isInRole(RaftServer.Division division) {
        RaftPeerRole role = division.getInfo().getCurrentRole();
        return switch (division.getInfo().getLifeCycleState()) {
            case STARTING -> false;
            case RUNNING -> role == RaftPeerRole.LEADER || role == RaftPeerRole.CANDIDATE || role == roleOf(division);
            default -> true;
        };
    }

    private static RaftPeerRole roleOf(RaftServer.Division division) {
        return division.getRaftConf().getPeer(division.getId()) != null ? RaftPeerRole.FOLLOWER : RaftPeerRole.LISTENER;
    }

    /**
     * A leader takes each listener that it added itself to be joining for ever. If one of those is down it can add nobody
     * else, and when an addition fails it stops sending to all of them, promoted or not. This makes them the ordinary
     * members that they would be to the next leader.
     */
    static void finishAdditions(RaftServer.Division division) {
        synchronized (division) {
            RaftConfiguration configuration = division.getRaftConf();
            leaderState(division).ifPresent(leader -> {
                for (Object appender : ((Stream<?>) call(leader, "getLogAppenders")).toList()) {
                    FollowerInfo follower = ((LogAppender) appender).getFollower();
                    RaftPeerId id = follower.getId();
                    if (configuration.getPeer(id, RaftPeerRole.FOLLOWER, RaftPeerRole.LISTENER) != null) {
                        call(follower, "catchUp");
                    }
                }
            });
        }
    }

    /**
     * A server that is elected while a vote is being given or taken finds that peer among both the voters and the
     * listeners, fails half-way through taking office, and stays so. Its first entry is always the new configuration
     * alone, so it takes office again with the old one out of sight.
     */
    static void finishTakingOffice(RaftServer.Division division) {
        if (!isLeaderInNameOnly(division)) {
            return;
        }
        synchronized (division) {
            if (isLeaderInNameOnly(division)) {
                RaftConfiguration joint = division.getRaftConf();
                Object old = read(joint, "oldConf");
                write(joint, "oldConf", null);
                try {
                    call(division, "setRole", RaftPeerRole.CANDIDATE, "elected");
                    call(division, "changeToLeader");
                } finally {
                    write(joint, "oldConf", old);
                }
            }
        }
    }

    private static boolean isLeaderInNameOnly(RaftServer.Division division) {
        return division.getInfo().isLeader()
                && division.getInfo().isAlive()
                && !division.getRaftConf().getPreviousPeers().isEmpty()
                && leaderState(division).isEmpty();
    }

    private static Optional<?> leaderState(RaftServer.Division division) {
        return (Optional<?>) call(call(division, "getRole"), "getLeaderState");
    }

    /** Has Ratis keep its term and vote through another writer; {@link VoteFile} says why. */
    @SuppressWarnings("unchecked") // The field names Ratis's own class, but is only ever read as the interface.
    static void keepVotesIn(RaftStorage storage, RaftStorageMetadataFile file) {
        ((AtomicReference<RaftStorageMetadataFile>) read(read(storage, "metaFile"), "ref")).set(file);
    }

    static Object read(Object owner, String name) {
        try {
            return field(owner, name).get(owner);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("This version of Ratis has no field " + name, e);
        }
    }

    static void write(Object owner, String name, @Nullable Object value) {
        try {
            field(owner, name).set(owner, value);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("This version of Ratis has no field " + name, e);
        }
    }

    private static Field field(Object owner, String name) throws NoSuchFieldException {
        for (Class<?> type = owner.getClass(); type != null; type = type.getSuperclass()) {
            for (Field field : type.getDeclaredFields()) {
                if (field.getName().equals(name)) {
                    field.setAccessible(true);
                    return field;
                }
            }
        }
        throw new NoSuchFieldException(name);
    }

    private static Object call(Object owner, String name, Object... arguments) {
        Method method = Arrays.stream(owner.getClass().getDeclaredMethods())
                .filter(each -> each.getName().equals(name) && each.getParameterCount() == arguments.length)
                .findAny()
                .orElseThrow(() -> new LinkageError("This version of Ratis has no method " + name));
        try {
            method.setAccessible(true);
            return method.invoke(owner, arguments);
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("Ratis failed in " + name, e);
        }
    }
}
