package dev.headrace.cluster.forming;

import static dev.headrace.cluster.forming.SeedWorld.joining;
import static dev.headrace.cluster.forming.SeedWorld.terms;
import static org.assertj.core.api.Assertions.assertThat;

import dev.headrace.cluster.Cluster;
import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.ClusterNode;
import dev.headrace.cluster.Command;
import dev.headrace.cluster.Departure;
import dev.headrace.cluster.Endpoint;
import dev.headrace.cluster.FormatLevels;
import dev.headrace.cluster.ImageFeed;
import dev.headrace.cluster.NodeAddresses;
import dev.headrace.cluster.command.RegisterNode;
import dev.headrace.protocol.Refusal;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Nodes joining, coming back and being turned away, around a metadata log that commits at once. */
class JoiningTest {
    private static final Candidate.Terms ALONE = terms("");

    private final ImageFeed feed = new ImageFeed();
    private final Map<Uuid, Endpoint> located = new HashMap<>();
    private final Set<String> outOfTouch = new HashSet<>();
    /** What the nodes that have stopped getting metadata still see. */
    private final Map<String, ClusterImage> frozen = new HashMap<>();

    private final Map<String, SeedWorld.Run> runs = new HashMap<>();
    private SeedWorld world = new SeedWorld(1);
    private SeedWorld.Disk a;
    private boolean quorum = true;

    JoiningTest() {
        found();
    }

    private void found() {
        feed.publish(ClusterImage.EMPTY);
        a = world.emptyDisk();
        member("a", a, ALONE);
        world.clock.advanceMs(10);
    }

    @Test
    void anyMemberAdmitsAndTheJoinIsAudited() {
        SeedWorld.Disk b = join("b", "a");
        SeedWorld.Disk c = join("c", "x,b");

        assertThat(List.of(b.ticket().nodeId(), c.ticket().nodeId())).containsExactly(2, 3);
        assertThat(c.founding().clusterId()).isEqualTo(a.founding().clusterId());
        assertThat(feed.image().audit().entries())
                .extracting(each -> each.entry().deed().target())
                .containsExactlyInAnyOrder("node 2", "node 3");
    }

    @Test
    void anEmptyNodeJoinsThroughSeedsWhetherOrNotItIsOne() {
        var listed = member("b", world.emptyDisk(), terms("a,b,x"));
        settle();
        var unlisted = member("c", world.emptyDisk(), terms("a,b"));
        settle();

        assertThat(List.of(idOf(listed), idOf(unlisted))).containsExactly(2, 3);
    }

    @Test
    void crashesOnEitherSideNeitherWasteNorDuplicateAnId() {
        for (int seed = 0; seed < 60; seed++) {
            var random = new Random(seed);
            world = new SeedWorld(seed);
            found();
            Map<String, SeedWorld.Disk> disks = Map.of("a", a, "b", world.emptyDisk(), "c", world.emptyDisk());
            for (int step = 0; step < 12; step++) {
                String host = List.of("a", "b", "c").get(random.nextInt(3));
                member(host, disks.get(host), host.equals("a") ? ALONE : joining("a,b"));
                world.clock.advanceMs(random.nextInt(500));
            }
            var second = member("b", disks.get("b"), joining("a,b"));
            var third = member("c", disks.get("c"), joining("a,b"));
            settle();

            assertThat(List.of(idOf(second), idOf(third))).as("seed %d", seed).containsExactlyInAnyOrder(2, 3);
            assertThat(feed.image().nextNodeId()).as("seed %d", seed).isEqualTo(4);
        }
    }

    @Test
    void aNodeThatWasAdmittedAndNeverHeardKeepsItsIdAtAnotherAddress() {
        SeedWorld.Disk disk = world.emptyDisk();
        member("b", disk, joining("a"));
        while (feed.image().node(2) == null) {
            world.clock.advanceMs(1);
        }
        world.kill("b");
        assertThat(disk.founding()).isNull();

        var again = member("c", disk, joining("a"));
        settle();
        assertThat(idOf(again)).isEqualTo(2);
        assertThat(located.get(disk.id).host()).isEqualTo("c");
    }

    @Test
    void aClusterThatIsAwayOrHasNoQuorumIsWaitedFor() {
        world.kill("a");
        var waiting = member("b", world.emptyDisk(), joining("a"));
        settle();
        quorum = false;
        member("a", a, ALONE);
        settle();
        assertThat(waiting.result).isNotDone();
        assertThat(waiting.refusal).isNotDone();

        quorum = true;
        settle();
        assertThat(idOf(waiting)).isEqualTo(2);
    }

    @Test
    void aNodeThatTheClusterCannotReachGetsNoId() {
        var unreachable = world.start("b", world.emptyDisk(), joining("a"), FormatLevels.SUPPORTED, at("x"));
        settle();

        assertThat(unreachable.result).isNotDone();
        assertThat(feed.image().nextNodeId()).isEqualTo(2);
    }

    @Test
    void aRefusalNamesTheSettingAndBothValuesAndWritesNothing() {
        SeedWorld.Disk disk = world.emptyDisk();
        world.start("x", world.emptyDisk(), ALONE);
        settle();
        ClusterImage before = feed.image();

        assertThat(refusalOf(world.start("b", disk, terms("other", "a,b", Map.of()))))
                .contains("--cluster-name is 'headrace' in the cluster and 'other' on this node");
        assertThat(refusalOf(world.start("b", disk, joining("a"), new FormatLevels(2, 3))))
                .contains("format level is 1 in the cluster", "2 to 3");
        assertThat(refusalOf(world.start("b", disk, joining("a"), FormatLevels.SUPPORTED, at("a"))))
                .contains("a:1, is that of node 1, which is running");
        var anyRaftPort = NodeAddresses.of(new Endpoint("b", 1), new Endpoint("b", 1), new Endpoint("b", 0));
        assertThat(refusalOf(world.start("b", disk, joining("a"), FormatLevels.SUPPORTED, anyRaftPort)))
                .contains("--raft-port");
        assertThat(refusalOf(world.start("b", disk, joining("a,x")))).contains("different clusters", "a:1", "x:1");
        assertThat(refusalOf(world.start("b", disk, joining("b")))).contains("only this node itself");
        world.reject("y", "it speaks versions 2 to 3 of the peer protocol, and this node 1 to 1");
        assertThat(refusalOf(world.start("b", disk, joining("y")))).contains("y:1 in --join", "2 to 3", "1 to 1");

        assertThat(disk.founding()).isNull();
        assertThat(feed.image()).isSameAs(before);
    }

    @Test
    void aDirectoryWithAnotherClusterCannotJoin() {
        SeedWorld.Disk other = world.emptyDisk();
        world.start("x", other, ALONE);
        settle();

        assertThat(refusalOf(world.start("x", other, joining("a"))))
                .contains(other.founding().clusterId(), a.founding().clusterId(), "only an empty directory can join");
    }

    @Test
    void aRestartNeedsNeitherTheNodeThatItJoinedThroughNorItsAddress() {
        SeedWorld.Disk b = join("b", "a");
        world.kill("a");
        var withoutIt = member("b", b, joining("a"));
        settle();
        assertThat(idOf(withoutIt)).isEqualTo(2);

        world.start("a", world.emptyDisk(), terms("other", "", Map.of()), FormatLevels.SUPPORTED, at("another"));
        var withAStranger = member("b", b, joining("a"));
        settle();
        assertThat(idOf(withAStranger)).isEqualTo(2);
        assertThat(withAStranger.refusal).isNotDone();
    }

    @Test
    void anEmptyNodeAtAMembersAddressSucceedsItOnceItIsDead() {
        join("b", "a");
        var emptied = member("b", world.emptyDisk(), terms("a,b"));
        settle();
        assertThat(emptied.result).isNotDone();

        declareDead(2);
        settle();
        assertThat(idOf(emptied)).isEqualTo(3);
        assertThat(feed.image().standing(2).successor()).isEqualTo(3);
    }

    @Test
    void aCopyOfARunningMemberIsRefusedEvenIfThatHasMoved() {
        SeedWorld.Disk b = join("b", "a");
        assertThat(refusalOf(world.start("c", b, joining("a")))).contains("copy of that of the node at b:1");

        world.kill("b");
        member("d", b, joining("a"));
        settle();
        assertThat(refusalOf(world.start("c", b, joining("a")))).contains("copy of that of the node at d:1");
        assertThat(located.get(b.id).host()).isEqualTo("d");
        assertThat(runs.get("d").refusal).isNotDone();
    }

    @Test
    void aNodeWhosePlaceACopyTookWhileItWasPausedStops() {
        join("b", "a");
        frozen.put("b", feed.image());
        ClusterNode original = feed.image().node(2);
        feed.publish(feed.image().withNode(original.startedAt(original.epoch() + 1, 0)));
        world.clock.advanceMs(12_000);

        assertThat(runs.get("b").refusal.getNow("")).contains("has registered as node 2 with a copy");
    }

    @ParameterizedTest
    @EnumSource(names = {"FORGOTTEN", "REPLACED", "SHUT_OUT"})
    void aDepartedNodeIsToldWhetherItWakesOrStarts(Departure.Reason reason) {
        SeedWorld.Disk b = join("b", "a");
        depart("b", b, reason);
        String why = refusalOf(runs.get("b"));
        assertThat(why).contains("node 2", "final", "empty --data-dir and --join a:1");

        var restarted = world.start("b", b, joining("a"));
        assertThat(refusalOf(restarted)).isEqualTo(why);
        assertThat(restarted.result).isNotDone();
        assertThat(restarted.formation.removal()).isNotDone();

        world.kill("a");
        b.image = feed.image();
        assertThat(refusalOf(world.start("b", b, joining("a")))).isEqualTo(why);
    }

    @Test
    void whatADepartedNodeSaysIsNotBelieved() {
        SeedWorld.Disk b = join("b", "a");
        b.image = feed.image().withDeparture(new Departure(1, a.id, Departure.Reason.FORGOTTEN, 0));
        world.kill("b");
        a.image = feed.image().withDeparture(new Departure(2, b.id, Departure.Reason.SHUT_OUT, 0));
        world.start("b", b, joining("a"));

        var survivor = world.start("a", a, terms("a,b"));
        settle();
        assertThat(survivor.refusal).isNotDone();
    }

    @Test
    void aRemovedFounderFindsItsWayBackWithNoOptions() {
        join("b", "a");
        beginToRemove(1);
        depart("a", a, Departure.Reason.REMOVED);
        settle();
        assertThat(runs.get("a").refusal).isNotDone();

        SeedWorld.Disk renewed = world.emptyDisk();
        renewed.removal = runs.get("a").formation.removal().getNow(null);
        frozen.clear();
        var again = member("a", renewed, ALONE);
        settle();
        assertThat(idOf(again)).isEqualTo(3);
    }

    @Test
    void aNodeThatWentDownDuringItsRemovalIsEmptiedButABackupFromBeforeIsNot() {
        SeedWorld.Disk b = join("b", "a");
        world.kill("b");
        ClusterImage backedUp = feed.image();
        beginToRemove(2);
        ClusterImage leaving = feed.image();
        depart("b", b, Departure.Reason.REMOVED);

        b.image = backedUp;
        var backup = world.start("b", b, joining("a"));
        assertThat(refusalOf(backup)).contains("node 2, was removed", "files are left as they are");
        assertThat(backup.formation.removal()).isNotDone();

        b.image = leaving;
        var original = world.start("b", b, joining("a"));
        assertThat(refusalOf(original)).isEmpty();
        assertThat(original.formation.removal()).isDone();
    }

    @Test
    void aRemovedNodeFormsNoClusterAndJoinsNoOther() {
        SeedWorld.Disk renewed = world.emptyDisk();
        renewed.removal = new Removal(new Uuid(1, 1), "gone", List.of(new Endpoint("a", 1)));
        var again = world.start("b", renewed, terms("b"));
        settle();

        assertThat(again.result).isNotDone();
        assertThat(feed.image().nextNodeId()).isEqualTo(2);
    }

    @Test
    void aFounderThatLostItsDiskAndStartedAloneIsStopped() {
        SeedWorld.Disk b = join("b", "a");
        declareDead(1);
        SeedWorld.Disk emptied = world.emptyDisk();

        assertThat(refusalOf(world.start("a", emptied, ALONE))).contains("addresses of node 1", "--join b:1");
        assertThat(refusalOf(world.start("a", emptied, ALONE))).contains("Nothing was deleted");
        var restarted = member("b", b, terms("a,x"));
        settle();
        assertThat(restarted.refusal).isNotDone();
    }

    @Test
    void soIsOneThatIsItsOwnOnlySeed() {
        join("b", "a");
        declareDead(1);

        assertThat(refusalOf(world.start("a", world.emptyDisk(), terms("a"))))
                .contains("addresses of node 1", "--join b:1");
    }

    @Test
    void aNodeThatMerelyHasADeadMembersPortGoesOn() {
        SeedWorld.Disk older = world.emptyDisk();
        join("b", "a");
        member("a", a, ALONE);
        settle();
        declareDead(1);

        assertThat(refusalOf(world.start("a", older, ALONE))).isEmpty();
        assertThat(refusalOf(world.start("a", world.emptyDisk(), terms("other", "", Map.of()))))
                .isEmpty();
        var otherClientPort = NodeAddresses.of(new Endpoint("a", 2), new Endpoint("a", 1), new Endpoint("a", 1));
        assertThat(refusalOf(world.start("a", world.emptyDisk(), ALONE, FormatLevels.SUPPORTED, otherClientPort)))
                .isEmpty();

        SeedWorld.Disk withPeers = world.emptyDisk();
        world.start("x", world.emptyDisk(), terms("a,x"));
        assertThat(refusalOf(world.start("a", withPeers, terms("a,x")))).isEmpty();
        assertThat(refusalOf(world.start("a", withPeers, ALONE))).isEmpty();
    }

    @Test
    void aMemberThatHasNotRegisteredStopsNobody() {
        SeedWorld.Disk b = join("b", "a");
        world.start("b", b, joining("a"));

        assertThat(refusalOf(world.start("a", world.emptyDisk(), ALONE))).isEmpty();
    }

    private static NodeAddresses at(String host) {
        var address = new Endpoint(host, 1);
        return NodeAddresses.of(address, address, address);
    }

    private SeedWorld.Disk join(String host, String through) {
        SeedWorld.Disk disk = world.emptyDisk();
        member(host, disk, joining(through));
        settle();
        return disk;
    }

    /** Starts a node that goes on to open its log and register, as a whole one does. */
    private SeedWorld.Run member(String host, SeedWorld.Disk disk, Candidate.Terms terms) {
        SeedWorld.Run run = world.start(host, disk, terms);
        runs.put(host, run);
        var unused = run.result.thenAccept(found -> {
            feed.publish(found.founding().command().applyTo(feed.image()).image());
            run.formation.enter(new Insider(
                    new View(host, found.nodeId()), () -> 1, () -> !outOfTouch.contains(host), located::put));
            run.schedule(500, () -> {
                long epoch = feed.image().node(found.nodeId()).epoch() + 1;
                var node = new ClusterNode(found.nodeId(), 0, disk.id, null, at(host), FormatLevels.SUPPORTED);
                var register = new RegisterNode(node.startedAt(epoch, world.clock.wallClockMs()), true);
                feed.publish(register.applyTo(feed.image()).image());
                run.formation.registered(epoch);
            });
        });
        return run;
    }

    private void declareDead(int nodeId) {
        feed.publish(feed.image().withNode(feed.image().node(nodeId).died()));
    }

    private void beginToRemove(int nodeId) {
        feed.publish(
                feed.image().withStanding(nodeId, feed.image().standing(nodeId).withLeaving(true)));
    }

    /** The node itself does not get that entry. */
    private void depart(String host, SeedWorld.Disk disk, Departure.Reason reason) {
        frozen.put(host, feed.image());
        outOfTouch.add(host);
        int nodeId = feed.image().nodeWithDirectory(disk.id).id();
        feed.publish(feed.image().withDeparture(new Departure(nodeId, disk.id, reason, 0)));
    }

    private static int idOf(SeedWorld.Run run) {
        assertThat(run.result).as(run.refusal.getNow("it still waits")).isCompleted();
        return run.result.join().nodeId();
    }

    private String refusalOf(SeedWorld.Run run) {
        settle();
        return run.refusal.getNow("");
    }

    private void settle() {
        world.clock.advanceMs(4_000);
    }

    private final class View implements Cluster {
        private final String host;
        private final int nodeId;

        View(String host, int nodeId) {
            this.host = host;
            this.nodeId = nodeId;
        }

        @Override
        public int localNodeId() {
            return nodeId;
        }

        @Override
        public ClusterImage image() {
            return frozen.getOrDefault(host, feed.image());
        }

        @Override
        public Subscription subscribe(Listener listener) {
            return feed.subscribe(listener);
        }

        @Override
        public <R> CompletableFuture<R> submit(Command<R> command) {
            if (!quorum) {
                return CompletableFuture.failedFuture(new Refusal(Errors.REQUEST_TIMED_OUT, "no quorum"));
            }
            Command.Applied<R> applied = command.applyTo(feed.image());
            feed.publish(applied.image());
            return CompletableFuture.completedFuture(applied.reply());
        }
    }
}
