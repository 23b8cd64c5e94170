package dev.headrace.server.network;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.channel.embedded.EmbeddedChannel;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ConnectionLimitTest {
    @Test
    void aConnectionTooManyIsClosedUntilAnotherEnds() {
        var limit = new ConnectionLimit(() -> 100);
        List<EmbeddedChannel> admitted =
                Stream.generate(EmbeddedChannel::new).limit(100).toList();
        assertThat(admitted).allMatch(limit::admit);

        var surplus = new EmbeddedChannel();
        assertThat(limit.admit(surplus)).isFalse();
        assertThat(surplus.isOpen()).isFalse();

        admitted.get(0).finish();
        assertThat(limit.admit(new EmbeddedChannel())).isTrue();
        assertThat(limit.admit(new EmbeddedChannel())).isFalse();
    }
}
