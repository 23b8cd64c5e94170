package dev.headrace.replication.wire;

import dev.headrace.protocol.peer.Link;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Gathers the notes of one turn of the loop into as few messages as possible. The link's thread owns it. */
public final class Outbox {
    /** A message ends once it is this large, so that the follower can start on it while the next is on its way. */
    private static final int MESSAGE_BYTES = 1 << 20;

    private static final Logger LOG = LoggerFactory.getLogger(Outbox.class);

    private final Link link;
    private final ByteBufAllocator allocator;
    private final Consumer<Outbox> needsFlush;
    private final List<ByteBuf> parts = new ArrayList<>();
    private @Nullable ByteBuf table;
    private long carriedBytes;
    private boolean flushAsked;

    /** {@code needsFlush} is told once whenever there is something new to {@link #flush}. */
    public Outbox(Link link, ByteBufAllocator allocator, Consumer<Outbox> needsFlush) {
        this.link = link;
        this.allocator = allocator;
        this.needsFlush = needsFlush;
    }

    /** Takes over the bytes that the note carries. If there is no memory to send it, the link is closed. */
    public void add(Note note) {
        ByteBuf carried;
        try {
            if (table == null) {
                table = allocator.ioBuffer(512).writeInt(0);
                parts.add(table);
            }
            carried = NoteFormat.write(note, table);
        } catch (OutOfMemoryError e) {
            // A follower would take a missing batch for a gap left by compaction, and acknowledge what lies beyond it.
            LOG.error("Closing a replication link, because there is no memory for its next message", e);
            NoteFormat.discard(note);
            close();
            return;
        }
        if (carried != null) {
            parts.add(carried);
            carriedBytes += carried.readableBytes();
        }
        if (table.readableBytes() + carriedBytes >= MESSAGE_BYTES) {
            endMessage();
        }
        if (!flushAsked) {
            flushAsked = true;
            needsFlush.accept(this);
        }
    }

    public void flush() {
        flushAsked = false;
        endMessage();
        link.flush();
    }

    /** Closes the link, and with it drops what has not been sent. */
    public void close() {
        link.close();
        endMessage();
    }

    private void endMessage() {
        if (table != null) {
            table.setInt(0, table.readableBytes() - Integer.BYTES);
            link.send(parts.toArray(ByteBuf[]::new));
            parts.clear();
            table = null;
            carriedBytes = 0;
        }
    }
}
