package dev.headrace.server.network;

import dev.headrace.server.listeners.ListenerTls;
import io.netty.channel.ChannelPipeline;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What a client port does with a new connection, besides speaking Kafka.
 *
 * @param tls null for plaintext
 * @param http adds the handlers for HTTP; null where that is off
 */
public record Entrance(
        String listener,
        @Nullable ListenerTls tls,
        @Nullable Consumer<ChannelPipeline> http) {}
