package dev.headrace.cluster.raft;

import dev.headrace.cluster.Endpoint;
import dev.headrace.protocol.Text;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.apache.ratis.conf.Parameters;
import org.apache.ratis.grpc.GrpcConfigKeys;
import org.apache.ratis.protocol.ClientId;
import org.apache.ratis.protocol.GroupManagementRequest;
import org.apache.ratis.protocol.RaftGroup;
import org.apache.ratis.protocol.RaftGroupId;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.storage.RaftStorage;
import org.apache.ratis.statemachine.StateMachine;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** This node's Ratis server, kept in step with the group's configuration and the nodes' addresses. */
final class RaftHost implements Closeable {
    private static final Logger LOG = LoggerFactory.getLogger(RaftHost.class);
    private static final long NETWORK_CLOSE_TIMEOUT_MS = 5_000;

    /**
     * Where a member keeps its files, who it is and where it listens.
     *
     * @param firstPeers the group until the log says otherwise
     * @param alone the cluster has no other node
     */
    record Place(
            RaftLayout layout,
            Roster roster,
            RaftPeerId self,
            List<RaftPeer> firstPeers,
            Endpoint bind,
            boolean alone) {
        RaftGroup group() {
            return RaftGroup.valueOf(RaftGroupId.valueOf(layout.groupId()), firstPeers);
        }
    }

    private final Place place;
    private final RaftServer server;
    private final @Nullable SecuredPort secured;
    private volatile RaftServer.Division division;
    private boolean retired;

    private RaftHost(Place place, RaftServer server, @Nullable SecuredPort secured) throws IOException {
        this.secured = secured;
        this.place = place;
        this.server = server;
        division = server.getDivision(place.group().getGroupId());
    }

    static RaftHost start(Place place, @Nullable MemberTls tls, Supplier<StateMachine> stateMachines)
            throws IOException {
        RatisSettings.forbidExit();
        // Set before the port opens.
        var made = new CompletableFuture<RaftHost>();
        var doorkeeper = new Doorkeeper(
                place.group().getGroupId(),
                place.self(),
                place.roster(),
                answer -> RatisRepairs.asVoter(made.join().division, answer));
        var parameters = new Parameters();
        SecuredPort secured = tls == null ? null : new SecuredPort(tls, parameters);
        GrpcConfigKeys.Server.setServicesCustomizer(
                parameters,
                (builder, types) -> (secured == null ? builder : secured.watch(builder)).intercept(doorkeeper));
        RaftServer server = null;
        try {
            server = RaftServer.newBuilder()
                    .setServerId(place.self())
                    .setGroup(place.group())
                    .setOption(RaftStorage.StartupOption.RECOVER)
                    .setProperties(RatisSettings.of(place.layout(), place.bind(), place.alone()))
                    .setParameters(parameters)
                    .setStateMachineRegistry(group -> stateMachines.get())
                    .build();
            var host = new RaftHost(place, server, secured);
            made.complete(host);
            host.dial();
            server.start();
            RatisRepairs.takeRole(host.division);
            return host;
        } catch (IOException | RuntimeException e) {
            try (secured) {
                if (server != null) {
                    server.close();
                }
            }
            // Something may have taken the port since it was checked.
            RatisLog.checkCanBind(place.bind());
            throw new IOException(
                    "Cannot open the metadata log in "
                            + Text.quote(place.layout().root().toString()) + ": "
                            + Text.escape(rootCause(e).toString()),
                    e);
        }
    }

    static Throwable rootCause(Throwable failure) {
        Throwable cause = failure.getCause();
        return cause == null ? failure : rootCause(cause);
    }

    RaftServer server() {
        return server;
    }

    /** Callers do not keep it: it is replaced when Ratis has shut it down. */
    RaftServer.Division division() {
        return division;
    }

    Roster roster() {
        return place.roster();
    }

    /** Called several times within each election timeout. */
    synchronized void tend() throws IOException {
        if (retired) {
            return;
        }
        dial();
        if (wasDismissed(division)) {
            reopen();
        }
        RatisRepairs.takeRole(division);
        RatisRepairs.finishTakingOffice(division);
    }

    /** Ratis shuts down a candidate that turns out to have no vote, as one that was demoted while it was away. */
    static boolean wasDismissed(RaftServer.Division division) {
        return !division.getInfo().isAlive() && division.getInfo().isCandidate();
    }

    private void dial() {
        place.roster().takeMoved().forEach(peer -> RatisRepairs.dial(server, peer));
    }

    private void reopen() throws IOException {
        LOG.debug("This node stood for election without a vote; opening the metadata log again");
        RaftGroup group = place.group();
        RatisSettings.setFirstElection(server.getProperties(), false);
        server.groupManagement(GroupManagementRequest.newRemove(
                ClientId.randomId(), place.self(), 0, group.getGroupId(), false, false));
        server.groupManagement(GroupManagementRequest.newAdd(ClientId.randomId(), place.self(), 0, group, false));
        division = server.getDivision(group.getGroupId());
    }

    /** Takes no further part in the group, but keeps the port. */
    synchronized void leave() {
        retired = true;
        division.close();
    }

    @Override
    public synchronized void close() throws IOException {
        retired = true;
        // This takes the snapshot and closes the files, however long that is. What remains is the network.
        try (secured) {
            division.close();
            closeWithin(server, NETWORK_CLOSE_TIMEOUT_MS);
        }
    }

    /** gRPC can miss a connection that arrives as it shuts down, and Ratis then waits for ever unless interrupted. */
    static void closeWithin(Closeable network, long timeoutMs) throws IOException {
        var closing = new FutureTask<Boolean>(() -> {
            network.close();
            return true;
        });
        var thread = new Thread(closing, "headrace-raft-close");
        thread.setDaemon(true);
        thread.start();
        try {
            closing.get(timeoutMs, TimeUnit.MILLISECONDS);
        } catch (TimeoutException e) {
            LOG.debug("A connection to the Raft port did not end, and is left to its peer");
            thread.interrupt();
        } catch (InterruptedException e) {
            thread.interrupt();
            Thread.currentThread().interrupt();
        } catch (ExecutionException e) {
            throw new IOException("The Raft port did not close", e.getCause());
        }
    }
}
