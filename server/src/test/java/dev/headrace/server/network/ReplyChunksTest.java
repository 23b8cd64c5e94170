package dev.headrace.server.network;

import static org.assertj.core.api.Assertions.assertThat;

import dev.headrace.protocol.frames.FileSpan;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelOutboundHandlerAdapter;
import io.netty.channel.ChannelPromise;
import io.netty.channel.embedded.EmbeddedChannel;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReplyChunksTest {
    private final byte[] records = new byte[1_000_000];
    private final Semaphore largeChunks = new Semaphore(1);
    private FileChannel file;
    private int spansReleased;

    /** A socket that takes a chunk only when told to. */
    private final class Reader extends ChannelOutboundHandlerAdapter {
        final Queue<ChannelPromise> untaken = new ArrayDeque<>();
        final ByteArrayOutputStream offered = new ByteArrayOutputStream();
        final EmbeddedChannel channel = new EmbeddedChannel(this, new ReplyChunks(largeChunks));

        @Override
        public void write(ChannelHandlerContext context, Object message, ChannelPromise promise) {
            offered.writeBytes(ByteBufUtil.getBytes((ByteBuf) message));
            ((ByteBuf) message).release();
            untaken.add(promise);
        }

        ChannelFuture send(int position, int sizeBytes) {
            return channel.writeAndFlush(new FileSpan(file, position, sizeBytes, () -> spansReleased++));
        }

        void takeAll() {
            while (!untaken.isEmpty()) {
                assertThat(untaken).hasSize(1);
                untaken.remove().trySuccess();
                channel.runPendingTasks();
            }
        }
    }

    @BeforeEach
    void store(@TempDir Path directory) throws IOException {
        new Random(1).nextBytes(records);
        file = FileChannel.open(Files.write(directory.resolve("segment"), records));
    }

    @AfterEach
    void close() throws IOException {
        file.close();
        assertThat(largeChunks.availablePermits()).isOne();
    }

    @Test
    void buffersAndFilesLeaveInOrder() {
        var reader = new Reader();
        ChannelFuture head = reader.channel.write(Unpooled.wrappedBuffer(records, 0, 10));
        ChannelFuture middle = reader.send(10, 500_000);
        ChannelFuture tail = reader.channel.writeAndFlush(Unpooled.wrappedBuffer(records, 500_010, 499_990));
        assertThat(head.isDone()).isFalse();

        reader.takeAll();

        assertThat(reader.offered.toByteArray()).isEqualTo(records);
        assertThat(head.isSuccess() && middle.isSuccess() && tail.isSuccess()).isTrue();
        assertThat(spansReleased).isOne();
    }

    @Test
    void aStalledReaderHoldsOneChunkAndKeepsNobodyWaiting() {
        var stalled = new Reader();
        ChannelFuture unread = stalled.send(0, records.length);
        var other = new Reader();
        ChannelFuture read = other.send(0, 100_000);
        assertThat(stalled.offered.size()).isEqualTo(ReplyChunks.LARGE_BYTES);
        assertThat(other.offered.size()).isEqualTo(ReplyChunks.SMALL_BYTES);

        other.takeAll();
        assertThat(read.isSuccess()).isTrue();
        assertThat(other.offered.toByteArray()).isEqualTo(Arrays.copyOf(records, 100_000));

        stalled.untaken.remove().tryFailure(new IOException("reset"));
        assertThat(unread.cause()).hasMessage("reset");
        assertThat(spansReleased).isEqualTo(2);
    }

    @Test
    void aFileThatEndsEarlyClosesTheConnection() {
        var reader = new Reader();
        ChannelFuture reply = reader.send(records.length - 10, 20_000);

        assertThat(reply.cause()).isInstanceOf(EOFException.class);
        assertThat(reader.offered.size()).isZero();
        assertThat(reader.channel.isOpen()).isFalse();
        assertThat(spansReleased).isOne();
    }
}
