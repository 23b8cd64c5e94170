package dev.headrace.server.network;

import dev.headrace.protocol.frames.MalformedFrame;
import dev.headrace.protocol.frames.RequestFrame;
import dev.headrace.server.login.Session;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import java.net.SocketAddress;
import java.util.ArrayDeque;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * Cuts a connection's bytes into frames, each in a direct buffer of its own. Once a frame's size is known, the socket
 * reads the rest straight into that buffer (see {@link ReadBuffers}). The connection's event loop owns it.
 */
final class FrameReader {
    /**
     * A whole frame without its size prefix. Whoever takes it releases the bytes and gives back the loan.
     *
     * @param bare it is a SASL message with no Kafka header
     */
    record Frame(ByteBuf bytes, ByteBudget.Loan loan, boolean bare) {}

    /** So steep that copying costs little, in time and in memory. */
    private static final int GROWTH = 16;

    private final Queue<ByteBuf> unread = new ArrayDeque<>();
    private final ByteBufAllocator allocator;
    private final FrameBudget budget;
    private final Session session;
    private final FrameBudget.Gate gate;
    private final Runnable onBudget;

    /** Bytes have been discarded. TLS may yet pass on later ones, which must not be taken for the next request. */
    private boolean broken;

    private long readAheadBytes;
    private long framesRead;
    private int prefixBytesRead;
    private int frameBytes;
    private ByteBudget.@Nullable Loan pass;
    private ByteBudget.@Nullable Loan loan;
    private @Nullable ByteBuf partial;

    /** {@code onBudget} runs, on any thread, when a frame that had to wait for memory may be read. */
    FrameReader(
            ByteBufAllocator allocator,
            FrameBudget budget,
            Session session,
            @Nullable SocketAddress client,
            Runnable onBudget) {
        this.allocator = allocator;
        this.budget = budget;
        this.session = session;
        this.gate = budget.gateOf(client);
        this.onBudget = onBudget;
    }

    /** Takes over one reference to bytes that the socket has read. */
    void feed(ByteBuf bytes) {
        if (isPartial(bytes) || broken) {
            bytes.release();
        } else {
            unread.add(bytes);
        }
    }

    @SuppressWarnings("ReferenceEquality") // Buffers are equal by content, and this asks about identity.
    private boolean isPartial(ByteBuf bytes) {
        return bytes == partial;
    }

    /** The unfinished frame, if the socket's next bytes belong at its end. */
    @Nullable
    ByteBuf readTarget() {
        return partial != null && unread.isEmpty() && partial.isWritable() ? partial : null;
    }

    /** Returns the next frame, or null while it lacks bytes or memory. */
    @Nullable
    Frame next() {
        if (loan == null) {
            if (!readPrefix() || !passGate()) {
                return null;
            }
            loan = budget.borrow(frameBytes, onBudget);
        }
        if (!loan.isGranted()) {
            return null;
        }
        if (partial == null) {
            partial = allocator.directBuffer(capacityBeyond(0), frameBytes);
        }
        while (makeRoom(partial) && !unread.isEmpty()) {
            ByteBuf first = unread.element();
            partial.writeBytes(first, Math.min(first.readableBytes(), partial.writableBytes()));
            dropIfRead(first);
        }
        if (partial.isWritable()) {
            return null;
        }
        var frame = new Frame(partial, loan, session.expectsBareMessage());
        leaveGate();
        framesRead++;
        partial = null;
        loan = null;
        prefixBytesRead = 0;
        frameBytes = 0;
        return frame;
    }

    /** Returns false once the frame is whole. */
    private boolean makeRoom(ByteBuf frame) {
        if (!frame.isWritable() && frame.capacity() < frameBytes) {
            frame.capacity(capacityBeyond(frame.capacity()));
        }
        return frame.isWritable();
    }

    /**
     * A huge frame's buffer grows as it fills. Allocating 100 MiB holds up the event loop, and four bytes must not be
     * enough to ask for that.
     */
    private int capacityBeyond(int filledBytes) {
        if (frameBytes <= FrameBudget.ORDINARY_FRAME_BYTES) {
            return frameBytes;
        }
        int capacity = frameBytes;
        while (capacity / GROWTH > Math.max(filledBytes, FrameBudget.FIRST_READ_BYTES)) {
            capacity /= GROWTH;
        }
        return capacity;
    }

    private boolean readPrefix() {
        while (prefixBytesRead < Integer.BYTES && !unread.isEmpty()) {
            ByteBuf first = unread.element();
            if (first.isReadable()) {
                frameBytes = frameBytes << Byte.SIZE | first.readUnsignedByte();
                prefixBytesRead++;
            }
            dropIfRead(first);
        }
        if (prefixBytesRead < Integer.BYTES) {
            return false;
        }
        if (frameBytes < (session.expectsBareMessage() ? 1 : RequestFrame.MIN_BYTES)) {
            throw new MalformedFrame("a frame of " + frameBytes + " bytes cannot be a Kafka request");
        }
        if (frameBytes > budget.maxFrameBytes()) {
            throw new MalformedFrame("a frame of " + frameBytes + " bytes is over socket.request.max.bytes ("
                    + budget.maxFrameBytes() + "); check that the client speaks plaintext Kafka, or raise the setting");
        }
        if (frameBytes > Session.MAX_FRAME_BYTES_BEFORE_LOGIN && session.lacksLogin()) {
            throw new MalformedFrame(
                    "a frame of " + frameBytes + " bytes is over the " + Session.MAX_FRAME_BYTES_BEFORE_LOGIN
                            + " that are allowed before a login; configure SASL in the client");
        }
        return true;
    }

    /** A frame that has arrived whole cannot stall, so it need not queue with those that can. */
    private boolean passGate() {
        if (pass == null) {
            if (!lacksBytes()) {
                return true;
            }
            pass = gate.enter(frameBytes, onBudget);
        }
        return pass.isGranted();
    }

    private void leaveGate() {
        if (pass != null) {
            pass.giveBack();
            pass = null;
        }
    }

    /**
     * For a client that has hung up, and so no longer counts as a connection: whether what it sent is to be given up.
     * That is so if it ends inside the next frame, or if memory is scarce and it may have to wait for long.
     */
    boolean isForlorn(boolean behindLongRequest) {
        boolean mayWaitLong = behindLongRequest || (pass != null && !pass.isGranted());
        return lacksBytes() || (mayWaitLong && budget.isReadAheadScarce());
    }

    /** Whether a frame has begun that cannot be finished from what has been read. */
    private boolean lacksBytes() {
        if (prefixBytesRead < Integer.BYTES) {
            return false;
        }
        long missingBytes = partial == null ? frameBytes : partial.maxWritableBytes();
        for (ByteBuf bytes : unread) {
            missingBytes -= bytes.readableBytes();
        }
        return missingBytes > 0;
    }

    /** Tells the budget what is held without a loan. Call it before leaving the reader to wait. */
    void countReadAhead() {
        long heldBytes = 0;
        for (ByteBuf bytes : unread) {
            heldBytes += bytes.capacity();
        }
        if (heldBytes != readAheadBytes) {
            budget.addReadAhead(heldBytes - readAheadBytes);
            readAheadBytes = heldBytes;
        }
    }

    private void dropIfRead(ByteBuf first) {
        if (!first.isReadable()) {
            unread.remove().release();
        }
    }

    /** Whether the socket should be left unread for now, since what it gave has not been used up. */
    boolean isBackedUp() {
        return !unread.isEmpty() || (partial == null ? holdsMemory() : !partial.isWritable());
    }

    /** Whether memory is set aside for a frame that the client has yet to finish. */
    boolean awaitsRestOfFrame() {
        return readTarget() != null;
    }

    long framesRead() {
        return framesRead;
    }

    /** Also while it only has a place in a queue for some. */
    boolean holdsMemory() {
        return pass != null || loan != null;
    }

    boolean keepsOthersWaiting() {
        return (loan != null && loan.keepsOthersWaiting()) || (pass != null && pass.keepsOthersWaiting());
    }

    void discard() {
        broken |= prefixBytesRead > 0 || !unread.isEmpty();
        while (!unread.isEmpty()) {
            unread.remove().release();
        }
        if (partial != null) {
            partial.release();
            partial = null;
        }
        if (loan != null) {
            loan.giveBack();
            loan = null;
        }
        leaveGate();
        prefixBytesRead = 0;
        frameBytes = 0;
    }
}
