package dev.headrace.server.peer;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.channel.DefaultMaxMessagesRecvByteBufAllocator;
import io.netty.handler.codec.CorruptedFrameException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Cuts a link's bytes into messages, each behind a four-byte size. A message that one read holds whole is a slice of
 * it. For any other, this tells Netty to read the rest straight into the message's own direct buffer.
 */
final class MessageReader extends DefaultMaxMessagesRecvByteBufAllocator {
    private static final int READ_BYTES = 64 << 10;

    /** A slice keeps the whole read's buffer in memory, so the messages of a smaller read are copied out. */
    private static final int MIN_SLICED_READ_BYTES = READ_BYTES / 8;

    private int maxMessageBytes = Greeting.MAX_BYTES;
    private int prefixBytesRead;
    private int messageBytes;
    private @Nullable ByteBuf partial;

    void allow(int maxMessageBytes) {
        this.maxMessageBytes = maxMessageBytes;
    }

    /** Releases what the socket has read, and gives each message that it completes to a receiver that releases it. */
    @SuppressWarnings("ReferenceEquality") // Buffers are equal by content, and this asks about identity.
    void feed(ByteBuf read, ByteBufAllocator allocator, Consumer<ByteBuf> receiver) {
        try {
            if (read == partial) {
                deliverIfWhole(read, receiver);
            } else {
                cut(read, allocator, receiver);
            }
        } finally {
            read.release();
        }
    }

    private void cut(ByteBuf read, ByteBufAllocator allocator, Consumer<ByteBuf> receiver) {
        boolean slicing = read.readableBytes() >= MIN_SLICED_READ_BYTES;
        while (read.isReadable()) {
            if (partial == null) {
                if (!readPrefix(read)) {
                    return;
                }
                if (slicing && read.readableBytes() >= messageBytes) {
                    receiver.accept(read.readRetainedSlice(messageBytes));
                    continue;
                }
                partial = allocator.directBuffer(messageBytes, messageBytes);
            }
            partial.writeBytes(read, Math.min(read.readableBytes(), partial.writableBytes()));
            deliverIfWhole(partial, receiver);
        }
    }

    private boolean readPrefix(ByteBuf read) {
        for (; prefixBytesRead < Integer.BYTES; prefixBytesRead++) {
            if (!read.isReadable()) {
                return false;
            }
            // Four shifts push out the previous size.
            messageBytes = messageBytes << Byte.SIZE | read.readUnsignedByte();
        }
        prefixBytesRead = 0;
        if (messageBytes < 0 || messageBytes > maxMessageBytes) {
            throw new CorruptedFrameException("it announced a message of " + Integer.toUnsignedString(messageBytes)
                    + " bytes where the limit is " + maxMessageBytes);
        }
        return true;
    }

    private void deliverIfWhole(ByteBuf message, Consumer<ByteBuf> receiver) {
        if (!message.isWritable()) {
            partial = null;
            receiver.accept(message);
        }
    }

    void discard() {
        if (partial != null) {
            partial.release();
            partial = null;
        }
    }

    @Override
    @SuppressWarnings("deprecation") // The method to override returns the deprecated supertype of every handle.
    public Handle newHandle() {
        return new MaxMessageHandle() {
            @Override
            public ByteBuf allocate(ByteBufAllocator allocator) {
                return partial == null ? allocator.ioBuffer(READ_BYTES) : partial.retain();
            }

            @Override
            public int guess() {
                return READ_BYTES;
            }
        };
    }
}
