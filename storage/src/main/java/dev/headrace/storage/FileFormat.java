package dev.headrace.storage;

import java.io.IOException;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.zip.CRC32C;

/** Every file starts with four bytes that say what it is, and four with the version of its format. */
enum FileFormat {
    CHECKPOINT(0x48524350), // HRCP
    JOURNAL(0x48524a4c), // HRJL
    SEGMENT(0x48525347), // HRSG
    INDEX(0x48524958), // HRIX
    ABORTS(0x48524142), // HRAB
    TAGS(0x48525447); // HRTG

    static final int VERSION = 1;
    static final int PREAMBLE_BYTES = 8;

    private final int magic;

    FileFormat(int magic) {
        this.magic = magic;
    }

    /** A buffer of the given size that holds the preamble. */
    ByteBuffer begin(int sizeBytes) {
        return ByteBuffer.allocate(sizeBytes).putInt(magic).putInt(stamp(VERSION));
    }

    /** A version after its complement, so that a damaged one is not taken for a newer one. */
    static int stamp(int version) {
        return ~version << 16 | version;
    }

    /** Fills the buffer's last four bytes with the checksum of the others, and readies it for writing. */
    static ByteBuffer seal(ByteBuffer buffer) {
        int covered = buffer.capacity() - Integer.BYTES;
        return buffer.putInt(covered, checksum(buffer, 0, covered)).clear();
    }

    /** Whether the buffer, up to its limit, is in this format and is as it was sealed. */
    boolean isIntact(ByteBuffer buffer) {
        int covered = buffer.limit() - Integer.BYTES;
        return covered >= PREAMBLE_BYTES
                && buffer.getInt(0) == magic
                && buffer.getInt(4) == stamp(VERSION)
                && buffer.getInt(covered) == checksum(buffer, 0, covered);
    }

    /** A newer format may keep its checksum elsewhere, so the version counts without one. */
    void refuseIfNewer(ByteBuffer start, Path file) throws StoreRefusedException {
        if (start.limit() < PREAMBLE_BYTES || start.getInt(0) != magic) {
            return;
        }
        int version = Short.toUnsignedInt(start.getShort(6));
        if (version > VERSION && start.getInt(4) == stamp(version)) {
            throw new StoreRefusedException(
                    file,
                    4,
                    "has format version " + version + ", which is newer than this release's " + VERSION,
                    "run the release that wrote it, or a later one");
        }
    }

    static int checksum(ByteBuffer buffer, int from, int length) {
        var crc = new CRC32C();
        crc.update(buffer.slice(from, length));
        return (int) crc.getValue();
    }

    /** Reads up to the given number of bytes; the limit of the result says how many there were. */
    static ByteBuffer read(ByteSource source, long position, int sizeBytes) throws IOException {
        ByteBuffer buffer = ByteBuffer.allocate(sizeBytes);
        source.read(buffer, position);
        return buffer.flip();
    }

    /** The same for a size that a file has claimed, which allocates nothing unless the bytes are there. */
    static ByteBuffer readClaimed(ByteSource source, long position, long sizeBytes) throws IOException {
        boolean there = sizeBytes > 0
                && sizeBytes < Integer.MAX_VALUE
                && read(source, position + sizeBytes - 1, 1).hasRemaining();
        return read(source, position, there ? (int) sizeBytes : 0);
    }

    /** Takes a length and that many bytes. */
    static byte[] getSized(ByteBuffer source) {
        int length = source.getInt();
        if (length < 0 || length > source.remaining()) {
            throw new BufferUnderflowException();
        }
        var bytes = new byte[length];
        source.get(bytes);
        return bytes;
    }
}
