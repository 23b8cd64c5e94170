package dev.headrace.cluster.raft;

import static dev.headrace.cluster.raft.RealGroup.patiently;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.headrace.cluster.command.AllocateProducerIds;
import dev.headrace.protocol.TestPorts;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.List;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.server.raftlog.segmented.SegmentedRaftLogFormat;
import org.apache.ratis.thirdparty.com.google.protobuf.CodedOutputStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Changes of members while nodes stop, move or come back unbidden. */
@Tag("heavy")
class MembershipFaultsTest {
    private RealGroup group;

    @BeforeEach
    void found(@TempDir Path root) throws IOException {
        group = new RealGroup(root);
    }

    @AfterEach
    void stop() {
        group.close();
    }

    @Test
    void aNewcomerCatchesUpFromASnapshotAndTheVotersSurviveThePurge() throws IOException {
        group.stop(Set.of(1));
        group.start(1);
        group.leader();
        patiently().until(() -> {
            IntStream.range(0, 512)
                    .mapToObj(i -> group.log(1).append(new AllocateProducerIds(1)))
                    .toList()
                    .forEach(CompletableFuture::join);
            return SegmentFile.listIn(group.layout(1).segments()).get(0).firstIndex() > 0;
        });
        group.join(2);
        group.awaitSeats(3, 0);
        assertThat(group.layout(3).received()).isNotEmptyDirectory();

        group.stop(group.running());
        group.start(2);
        group.start(3);
        group.awaitChangeOn(Set.of(2, 3));
    }

    @Test
    void eachNodeMayRestartInTheMiddleOfAChange() throws IOException {
        group.join(2);
        // Promotion has just become possible, so the first of these falls among the changes.
        patiently().until(() -> group.log(1).voters().size() > 1);
        restart(Set.of(1, 2, 3));
        group.awaitSeats(3, 0);

        int fourth = group.admit(TestPorts.reserve());
        group.start(fourth);
        patiently().until(() -> group.log(fourth).appliedIndex() >= 0);
        restart(Set.of(fourth));
        group.register(fourth);
        group.join(1);
        patiently().until(() -> group.log(fourth).voters().size() > 3);
        restart(Set.of(group.leader()));
        group.awaitSeats(5, 0);

        group.remove(2, 3);
        patiently().until(() -> group.log(1).voters().size() < 5);
        restart(Set.of(2, 3));
        assertThat(group.awaitSeats(3, 2)).containsExactly(1, 4, 5);

        // The newcomers' votes are real.
        group.stop(Set.of(1));
        group.awaitChangeOn(Set.of(2, 3, 4, 5));
    }

    @Test
    void nodesThatDoNotAnswerKeepNobodyOutAndCutNobodyOff() throws IOException {
        // With one voter there is no election, which would set everything right.
        group.join(1);
        int absent = group.admit(TestPorts.reserve());
        int next = group.admit(TestPorts.reserve());
        group.start(next);
        group.awaitChangeOn(Set.of(next));
        group.awaitChangeOn(Set.of(2));

        group.stop(Set.of(2));
        group.start(absent);
        group.awaitChangeOn(Set.of(absent, next));
    }

    /** A change is two entries: one with the old voters and the new, and one with only the new. */
    @ParameterizedTest
    @CsvSource({"1, 0", "1, 1", "2, 0", "2, 1"})
    void aSecondVoterVotesHoweverLittleItHasHeardOfItsPromotion(int entriesOnFirst, int entriesOnSecond)
            throws IOException {
        group.join(1);
        group.awaitSeats(1, 1);
        group.join(1);
        group.awaitSeats(3, 0);
        RaftLayout first = group.layout(1);
        RaftLayout second = group.layout(2);
        group.stop(group.running());
        rewind(first, entriesOnFirst);
        rewind(second, entriesOnSecond);

        group.start(1);
        group.start(2);
        group.awaitChangeOn(Set.of(1, 2));
    }

    /** Leaves the files as if the node had crashed with this many entries of the first promotion. */
    private static void rewind(RaftLayout layout, int entriesKept) throws IOException {
        for (Path snapshot : RaftLayout.list(layout.snapshots())) {
            Files.delete(snapshot);
        }
        Files.delete(layout.appliedMark());
        Files.delete(layout.configuration());
        List<SegmentFile> segments = SegmentFile.listIn(layout.segments());
        assertThat(segments).hasSize(1);
        long bytes = SegmentedRaftLogFormat.getHeaderLength();
        int seen = 0;
        for (LogEntryProto entry : segments.get(0).read().entries()) {
            if (entry.getConfigurationEntry().getPeersCount() > 1 && seen++ == entriesKept) {
                try (var file = FileChannel.open(segments.get(0).path(), StandardOpenOption.WRITE)) {
                    file.truncate(bytes);
                }
                return;
            }
            bytes += CodedOutputStream.computeMessageSizeNoTag(entry) + Integer.BYTES;
        }
        throw new AssertionError("No such configuration");
    }

    @Test
    void allTheVotersMayComeBackAtNewAddresses() throws IOException {
        group.join(1);
        group.awaitSeats(1, 1);
        group.stop(Set.of(1));
        group.move(1);
        group.start(1);
        group.register(1);
        group.join(1);
        group.awaitSeats(3, 0);

        group.stop(group.running());
        for (int id = 1; id <= 3; id++) {
            group.move(id);
            group.start(id);
        }
        group.running().forEach(group::announce);
        group.running().forEach(group::register);
        group.awaitChangeOn(group.running());
        group.stop(Set.of(group.leader()));
        group.awaitChangeOn(group.running());
    }

    @Test
    void aNewcomerAtADeadVotersAddressDoesNotAnswerInItsName() throws IOException {
        group.join(2);
        group.awaitSeats(3, 0);
        int leader = group.leader();
        int dead = leader % 3 + 1;
        group.stop(Set.of(dead));
        group.markDead(dead);
        int newcomer = group.admit(group.port(dead));
        group.start(newcomer);
        group.awaitChangeOn(Set.of(newcomer));

        // It has not registered, so it has no vote, and the leader alone is no majority.
        group.stop(Set.of(dead % 3 + 1));
        assertThatThrownBy(() ->
                        group.log(leader).append(new AllocateProducerIds(1)).join())
                .hasMessageContaining("does not lead");

        group.start(dead % 3 + 1);
        group.register(newcomer);
        assertThat(group.awaitSeats(3, 1)).contains(newcomer);
    }

    @Test
    void votersThatWereForgottenOrDemotedWhileAwayDisturbNobody() throws IOException {
        group.join(4);
        group.awaitSeats(5, 0);
        int forgotten = group.leader() % 5 + 1;
        int demoted = forgotten % 5 + 1;
        group.stop(Set.of(forgotten, demoted));
        long term = group.log(group.leader()).leadership().term();
        group.remove(demoted);
        group.forget(forgotten);
        group.awaitSeats(3, 1);

        // Both take themselves for voters, and the second stands for election where the leader cannot reach it.
        group.move(demoted);
        group.start(forgotten);
        group.start(demoted);
        patiently().until(() -> group.log(forgotten).status().role() == QuorumStatus.Role.CANDIDATE);
        // Only a candidate that a majority has encouraged begins a term. The voters may, on a busy machine.
        patiently().during(Duration.ofSeconds(2)).until(() -> !hasStood(forgotten, term) && !hasStood(demoted, term));

        group.announce(demoted);
        group.awaitSeats(3, 1);
        group.awaitChangeOn(Set.of(demoted));
    }

    @Test
    void aNodeThatNoLongerKnowsWhoVotesRefusesToStart() throws IOException {
        group.join(2);
        group.awaitSeats(3, 0);
        group.awaitChangeOn(Set.of(1));
        RaftLayout layout = group.layout(1);
        // As when Ratis fails to write it, which the snapshot at the stop makes good.
        Files.delete(layout.configuration());
        group.stop(group.running());
        assertThat(ConfigurationFile.read(layout.configuration())
                        .getConfigurationEntry()
                        .getPeersCount())
                .isEqualTo(3);
        // As after a purge: the snapshot holds all that the log did.
        for (SegmentFile segment : SegmentFile.listIn(layout.segments())) {
            Files.delete(segment.path());
        }
        Files.delete(layout.configuration());

        assertThatThrownBy(() -> group.start(1)).hasMessageContaining("raft-meta.conf");
    }

    private boolean hasStood(int id, long afterTerm) throws IOException {
        var vote = new Properties();
        try (var in = Files.newInputStream(group.layout(id).termAndVote())) {
            vote.load(in);
        }
        String self = Roster.peerId(group.directoryId(id)).toString();
        return Long.parseLong(vote.getProperty("term")) > afterTerm && self.equals(vote.getProperty("votedFor"));
    }

    private void restart(Set<Integer> ids) throws IOException {
        group.stop(ids);
        for (int id : ids) {
            group.start(id);
        }
    }
}
