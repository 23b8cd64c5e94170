package dev.headrace.cluster.raft;

import dev.headrace.cluster.directory.DurableFiles;
import dev.headrace.cluster.format.Decoder;
import dev.headrace.cluster.format.Encoder;
import dev.headrace.cluster.format.FormatException;
import java.io.Closeable;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;

/**
 * The index of the last command that this node has acted on. It is synced before anyone learns of the command.
 *
 * <p>The Raft log alone cannot tell a last entry that was torn by a crash from one that was applied and damaged later.
 * This can: the log must be whole up to the mark, and whatever follows was never seen here.
 *
 * <p>The file has two slots, in different disk blocks and written in turn, so a torn write leaves the previous mark.
 */
final class AppliedMark implements Closeable {
    static final long NONE = -1;

    /** "HRAP". */
    private static final int MAGIC = 0x48524150;

    private static final int VERSION = 1;
    private static final int BLOCK_BYTES = 4096;
    private static final int SLOT_BYTES = encode(NONE).length;
    private static final long TORN = Long.MIN_VALUE;

    private final RandomAccessFile file;
    private final long[] slots;

    private AppliedMark(RandomAccessFile file, long[] slots) {
        this.file = file;
        this.slots = slots;
    }

    /** Opens the file for writing, creating it if it is missing. */
    static AppliedMark open(Path path) throws IOException {
        if (Files.notExists(path)) {
            DurableFiles.replace(path, Arrays.copyOf(encode(NONE), 2 * BLOCK_BYTES));
        }
        long[] slots = readSlots(path);
        return new AppliedMark(new RandomAccessFile(path.toFile(), "rwd"), slots);
    }

    static long read(Path path) throws IOException {
        long[] slots = readSlots(path);
        return Math.max(slots[0], slots[1]);
    }

    private static long[] readSlots(Path path) throws IOException {
        byte[] bytes = Arrays.copyOf(Files.readAllBytes(path), 2 * BLOCK_BYTES);
        long[] slots = {readSlot(bytes, 0), readSlot(bytes, BLOCK_BYTES)};
        if (slots[0] == TORN && slots[1] == TORN) {
            throw FormatException.damaged("neither copy of its content is whole");
        }
        return slots;
    }

    private static long readSlot(byte[] bytes, int start) throws FormatException {
        try {
            return Decoder.decode(Arrays.copyOfRange(bytes, start, start + SLOT_BYTES), MAGIC, VERSION, Decoder::int64);
        } catch (FormatException e) {
            if (e.isNewer()) {
                throw e;
            }
            return TORN;
        }
    }

    private static byte[] encode(long index) {
        return new Encoder(MAGIC, VERSION).int64(index).finish();
    }

    long index() {
        return Math.max(slots[0], slots[1]);
    }

    /** Returns once the new mark is on disk: the file is open for synchronous writes. */
    void advanceTo(long index) throws IOException {
        int older = slots[0] <= slots[1] ? 0 : 1;
        file.seek((long) older * BLOCK_BYTES);
        file.write(encode(index));
        slots[older] = index;
    }

    @Override
    public void close() throws IOException {
        file.close();
    }
}
