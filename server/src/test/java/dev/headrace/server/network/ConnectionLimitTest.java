package dev.headrace.server.network;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.util.NetUtil;
import java.net.InetAddress;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConnectionLimitTest {
    private static final InetAddress ONE = NetUtil.LOCALHOST4;
    private static final InetAddress OTHER = NetUtil.LOCALHOST6;

    private final Traffic traffic = new Traffic();

    @ParameterizedTest(name = "{0} in all, {1} for an address, {2} files")
    @CsvSource({"100, 999, 999", "999, 100, 999", "999, 999, 100"})
    void aConnectionTooManyIsClosedUntilAnotherEnds(int inAll, int perAddress, long files) {
        var limit = new ConnectionLimit(inAll, perAddress, () -> files, traffic);
        List<EmbeddedChannel> admitted =
                Stream.generate(EmbeddedChannel::new).limit(100).toList();
        assertThat(admitted).allMatch(channel -> limit.admit(channel, ONE));

        var surplus = new EmbeddedChannel();
        assertThat(limit.admit(surplus, ONE)).isFalse();
        assertThat(surplus.isOpen()).isFalse();

        admitted.get(0).finish();
        assertThat(limit.admit(new EmbeddedChannel(), ONE)).isTrue();
        assertThat(limit.admit(new EmbeddedChannel(), ONE)).isFalse();
        assertThat(traffic.refusedConnections()).isEqualTo(2);
    }

    @Test
    void anAddressAtItsLimitLeavesTheRestToOthers() {
        var limit = new ConnectionLimit(3, 2, () -> 999, traffic);

        assertThat(Stream.of(ONE, ONE, ONE, OTHER, OTHER).map(from -> limit.admit(new EmbeddedChannel(), from)))
                .containsExactly(true, true, false, true, false);
    }
}
