package dev.headrace.cluster.raft;

import dev.headrace.cluster.Cluster;
import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.ClusterNode;
import dev.headrace.cluster.Command;
import dev.headrace.cluster.Endpoint;
import dev.headrace.cluster.FormatLevels;
import dev.headrace.cluster.ImageFeed;
import dev.headrace.cluster.NodeAddresses;
import dev.headrace.cluster.command.Outcome;
import dev.headrace.cluster.command.RegisterNode;
import dev.headrace.cluster.controller.Forming;
import dev.headrace.cluster.directory.DataDirectory;
import dev.headrace.cluster.directory.Identity;
import dev.headrace.cluster.settings.ClusterSettings;
import dev.headrace.cluster.settings.Setting;
import dev.headrace.protocol.Refusal;
import dev.headrace.protocol.Text;
import java.io.Closeable;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The metadata, kept in a Ratis group. Whatever an image from here has once shown, every later start shows too, or
 * refuses to start: a command is synced in the log, and its index in a file of its own, before anyone sees its effect.
 */
public final class RaftCluster implements Cluster, Closeable {
    private static final Logger LOG = LoggerFactory.getLogger(RaftCluster.class);
    private static final int FOUNDER_ID = 1;
    private static final long START_TIMEOUT_SECONDS = 120;

    /**
     * What a node brings to each start.
     *
     * @param clusterName counts only when forming
     * @param formingSettings cluster-wide settings; they count only when forming
     * @param raftBind the only address that Ratis listens on; port 0 takes any free one
     * @param addresses what others are told; a Raft port of 0 stands for the one that was bound
     */
    public record Options(
            String clusterName,
            Map<String, String> formingSettings,
            @Nullable String rack,
            Endpoint raftBind,
            NodeAddresses addresses) {}

    private final ImageFeed feed;
    private final Proposals proposals;
    private final AppliedMark mark;
    private final RaftMember member;

    /** Set before {@link #start} returns. */
    private volatile int localNodeId;

    private RaftCluster(ImageFeed feed, Proposals proposals, AppliedMark mark, RaftMember member) {
        this.feed = feed;
        this.proposals = proposals;
        this.mark = mark;
        this.member = member;
    }

    /**
     * Opens the Raft log, forms a cluster of this one node if there is none, and registers the node with a new epoch.
     * It blocks until the image is current. It touches nothing under {@link DataDirectory#records}.
     *
     * @throws IOException with one line that gives the cause and the remedy; nothing is left running
     */
    public static RaftCluster start(DataDirectory directory, Options options) throws IOException {
        try {
            ClusterSettings.validate(options.formingSettings());
        } catch (Refusal refusal) {
            throw new IOException(refusal.getMessage(), refusal);
        }
        RaftMember.checkCanBind(options.raftBind());
        recover(directory);
        var layout = new RaftLayout(directory.metadata());
        var feed = new ImageFeed();
        var proposals = new Proposals();
        AppliedMark mark = AppliedMark.open(layout.appliedMark());
        RaftMember member = null;
        try {
            var stateMachine = new MetadataStateMachine(layout, mark, feed, proposals);
            member = RaftMember.start(layout, directory.identity().directoryId(), options, stateMachine, proposals);
            if (!await(stateMachine.firstLeadership())) {
                throw new IOException(proposals.failure());
            }
            var cluster = new RaftCluster(feed, proposals, mark, member);
            cluster.enter(directory, options);
            return cluster;
        } catch (IOException | RuntimeException e) {
            try (mark) {
                if (member != null) {
                    member.close();
                }
            }
            throw e;
        }
    }

    private static void recover(DataDirectory directory) throws IOException {
        StoredMetadata stored = StoredMetadata.read(directory);
        StoredMetadata.TornTail torn = stored.tornTail();
        if (torn != null) {
            LOG.warn(
                    "Dropping an unfinished write, which was never applied, from byte {} of {}",
                    torn.position(),
                    Text.quote(torn.file().toString()));
        }
        stored.recover();
    }

    private void enter(DataDirectory directory, Options options) throws IOException {
        Uuid directoryId = directory.identity().directoryId();
        if (image().isFormed()) {
            warnOfIgnored(options);
        } else {
            List<ClusterNode> founders = List.of(describe(FOUNDER_ID, 0, directoryId, options));
            await(submit(Forming.decide(options.clusterName(), options.formingSettings(), founders, Uuid::randomUuid)));
        }
        ClusterNode known = Objects.requireNonNull(image().nodeWithDirectory(directoryId), "not a member");
        if (directory.identity().membership() == null) {
            directory.join(new Identity.Membership(image().clusterId(), known.id()));
        }
        Outcome registered =
                await(submit(new RegisterNode(describe(known.id(), known.epoch() + 1, directoryId, options), false)));
        if (!registered.isDone()) {
            throw new IOException("This node could not register: " + registered.message());
        }
        localNodeId = known.id();
    }

    private ClusterNode describe(int id, long epoch, Uuid directoryId, Options options) {
        NodeAddresses given = options.addresses();
        Endpoint raft = given.raft().port() == 0 ? new Endpoint(given.raft().host(), member.port()) : given.raft();
        var addresses = new NodeAddresses(given.clients(), given.peer(), raft);
        return new ClusterNode(id, epoch, directoryId, options.rack(), addresses, FormatLevels.SUPPORTED);
    }

    private void warnOfIgnored(Options options) {
        options.formingSettings().forEach((name, text) -> {
            Setting<?> setting = ClusterSettings.CATALOGUE.require(name);
            String inForce = image().settings().text(setting);
            if (!inForce.equals(setting.normalize(text))) {
                LOG.warn(
                        "{} stays {}: a cluster-wide setting given at start counts only when the cluster is formed",
                        name,
                        inForce);
            }
        });
        if (!options.clusterName().equals(image().clusterName())) {
            LOG.warn("The cluster keeps the name that it was formed with, {}", Text.quote(image().clusterName()));
        }
    }

    private static <T> T await(CompletableFuture<T> step) throws IOException {
        try {
            return step.get(START_TIMEOUT_SECONDS, TimeUnit.SECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("Interrupted while opening the metadata log");
        } catch (TimeoutException e) {
            throw new IOException(
                    "The metadata log was not ready within " + START_TIMEOUT_SECONDS + " seconds; check the disk", e);
        } catch (ExecutionException e) {
            throw new IOException(Objects.requireNonNullElse(e.getCause(), e).getMessage(), e);
        }
    }

    @Override
    public int localNodeId() {
        return localNodeId;
    }

    @Override
    public ClusterImage image() {
        return feed.image();
    }

    @Override
    public Subscription subscribe(Listener listener) {
        return feed.subscribe(listener);
    }

    @Override
    public <R> CompletableFuture<R> submit(Command<R> command) {
        return member.submit(command);
    }

    /** Why no more changes can be made until a restart, as after a failed sync, or null while they can. */
    public @Nullable String failure() {
        return proposals.failure();
    }

    /** Fails the commands that are waiting, takes a snapshot and stops Ratis, which takes up to a second. */
    @Override
    public void close() throws IOException {
        try (mark) {
            member.close();
        }
    }
}
