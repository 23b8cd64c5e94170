package dev.headrace.cluster.raft;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.proto.RaftProtos.RaftConfigurationProto;
import org.apache.ratis.proto.RaftProtos.RaftPeerProto;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ConfigurationFileTest {
    @Test
    void whatTwoWritersGarbledIsMendedWithoutTouchingAThirdWrite(@TempDir Path root) throws IOException {
        RaftLayout layout = RaftLayout.of(root, "cluster");
        Files.createDirectories(layout.segments());
        LogEntryProto shorter = voter(7, "a:1");
        byte[] garbled = voter(9, "a-much-longer-name:1").toByteArray();
        System.arraycopy(shorter.toByteArray(), 0, garbled, 0, shorter.getSerializedSize());
        Files.write(layout.configuration(), garbled);
        Path underWay = Files.writeString(layout.segments().resolve("raft-meta.conf.tmp"), "half");

        new ConfigurationFile(layout).note(shorter);

        assertThat(ConfigurationFile.read(layout.configuration())).isEqualTo(shorter);
        assertThat(underWay).hasContent("half");
    }

    private static LogEntryProto voter(long index, String address) {
        return LogEntryProto.newBuilder()
                .setTerm(1)
                .setIndex(index)
                .setConfigurationEntry(RaftConfigurationProto.newBuilder()
                        .addPeers(RaftPeerProto.newBuilder().setAddress(address)))
                .build();
    }
}
