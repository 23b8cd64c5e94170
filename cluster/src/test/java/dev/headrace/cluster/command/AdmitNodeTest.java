package dev.headrace.cluster.command;

import static org.assertj.core.api.Assertions.assertThat;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.ClusterNode;
import dev.headrace.cluster.Command;
import dev.headrace.cluster.Departure;
import dev.headrace.cluster.Endpoint;
import dev.headrace.cluster.FormatLevels;
import dev.headrace.cluster.NodeAddresses;
import dev.headrace.cluster.Standing;
import dev.headrace.cluster.format.CommandFormat;
import java.io.IOException;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.Test;

class AdmitNodeTest {
    private ClusterImage image = ClusterImage.unpopulated("id", "name", 1);

    private static AdmitNode admit(int directory, String host) {
        var addresses = NodeAddresses.of(new Endpoint(host, 1), new Endpoint(host, 2), new Endpoint(host, 3));
        return new AdmitNode(new Uuid(7, directory), "rack", addresses, FormatLevels.SUPPORTED);
    }

    private Outcome apply(Command<Outcome> command) {
        Command.Applied<Outcome> applied = command.applyTo(image);
        image = applied.image();
        return applied.reply();
    }

    private void kill(int id) {
        image = image.withNode(image.node(id).died());
    }

    @Test
    void aDirectoryGetsOneIdThatNoNodeHasHad() {
        apply(admit(1, "a"));
        apply(admit(2, "b"));
        ClusterImage before = image;
        assertThat(apply(admit(2, "moved"))).isEqualTo(Outcome.DONE);
        assertThat(image).isSameAs(before);

        image = image.withDeparture(new Departure(2, new Uuid(7, 2), Departure.Reason.FORGOTTEN, 0));
        assertThat(apply(admit(2, "b")).isDone()).isFalse();
        apply(admit(3, "b"));
        assertThat(image.nodes()).extracting(ClusterNode::id).containsExactly(1, 3);
    }

    @Test
    void anEmptyNodeSucceedsOnlyTheDeadAtItsAddress() {
        apply(admit(1, "a"));
        assertThat(apply(admit(2, "A")).error()).isEqualTo(Errors.DUPLICATE_BROKER_REGISTRATION);
        assertThat(image.nextNodeId()).isEqualTo(2);

        kill(1);
        apply(admit(2, "A"));
        assertThat(image.standing(1).successor()).isEqualTo(2);
        kill(2);
        apply(admit(3, "a"));
        assertThat(image.standing(1).successor()).isEqualTo(3);
        assertThat(image.standing(2).successor()).isEqualTo(3);

        apply(new RegisterNode(image.node(1).startedAt(2, 0), true));
        assertThat(image.standing(1)).isEqualTo(Standing.ORDINARY);
    }

    @Test
    void theFormatLevelAndTheNumberOfNodesAreChecked() {
        AdmitNode usual = admit(1, "a");
        assertThat(apply(new AdmitNode(usual.directoryId(), null, usual.addresses(), new FormatLevels(2, 3)))
                        .message())
                .contains("format level is 1", "2 to 3");

        for (int id = 1; id <= AdmitNode.MAX_NODES; id++) {
            image = image.withNode(
                    new ClusterNode(id, 0, new Uuid(8, id), null, usual.addresses(), FormatLevels.SUPPORTED));
        }
        assertThat(apply(admit(1, "b")).message()).contains("limit");
    }

    @Test
    void itIsStoredWhole() throws IOException {
        assertThat(CommandFormat.decode(CommandFormat.encode(admit(1, "a")))).isEqualTo(admit(1, "a"));
    }
}
