package dev.headrace.storage;

import dev.headrace.protocol.Batch;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.zip.CRC32C;

/** Makes the checksums of a changed file right again, as far as its lengths can be followed. */
final class Checksums {
    private static final int TAG_HEADER_BYTES = 80;
    private static final int TAG_HEAD_BYTES = 64;
    private static final int TAG_IDENTITY_AT = 44;
    private static final int INDEX_ENTRY_BYTES = 32;

    private Checksums() {}

    static void repair(Path file, byte[] contents) {
        ByteBuffer bytes = ByteBuffer.wrap(contents);
        String name = file.getFileName().toString();
        switch (name.substring(name.lastIndexOf('.') + 1)) {
            case "journal" -> journal(bytes);
            case "checkpoint" -> checkpoint(bytes);
            case "log" -> segment(bytes);
            case "index" -> index(bytes, Layout.parse(name).segmentId());
            case "tags" -> tags(bytes);
            default -> seal(bytes, 0, contents.length);
        }
    }

    private static void journal(ByteBuffer file) {
        for (int at = Disk.BLOCK_BYTES; fits(file, at, Disk.BLOCK_BYTES); at += Disk.BLOCK_BYTES) {
            ByteBuffer write = file.slice(at, Disk.BLOCK_BYTES);
            if (write.getLong(0) == 0) {
                continue;
            }
            write = file.slice(at, file.limit() - at);
            long tableAt = (long) JournalWrite.HEADER_BYTES + write.getInt(32);
            long tableBytes = (long) write.getInt(36) * JournalEntry.BYTES;
            if (fits(write, tableAt, tableBytes)) {
                entries(write, write.slice((int) tableAt, (int) tableBytes));
            }
            put(write, 40, tableAt, tableBytes);
            put(write, 48, tableAt + tableBytes, (long) write.getInt(44) * JournalEntry.BYTES);
            seal(write, 0, JournalWrite.HEADER_BYTES);
        }
    }

    private static void entries(ByteBuffer write, ByteBuffer table) {
        for (long at = JournalWrite.HEADER_BYTES; table.hasRemaining(); ) {
            int length = JournalEntry.readFrom(table).length();
            if (fits(write, at, length)) {
                segment(write.slice((int) at, length));
                table.putInt(table.position() - Integer.BYTES, FileFormat.checksum(write, (int) at, length));
            }
            at += length;
        }
    }

    /** Both copies become the first. */
    private static void checkpoint(ByteBuffer file) {
        int half = file.limit() / 2;
        for (int at = 0; at < half; at++) {
            sealIfSegmentHeader(file, at);
        }
        seal(file, 0, half);
        file.put(half, file, 0, half);
    }

    private static void segment(ByteBuffer part) {
        ByteBuf batches = Unpooled.wrappedBuffer(part);
        int at = sealIfSegmentHeader(part, 0) ? SegmentHeader.BYTES : 0;
        while (fits(part, at, Batch.HEADER_BYTES)
                && Batch.sizeBytes(batches, at) >= Batch.HEADER_BYTES
                && fits(part, at, Batch.sizeBytes(batches, at))) {
            Batch.seal(batches, at);
            at += Batch.sizeBytes(batches, at);
        }
    }

    private static boolean sealIfSegmentHeader(ByteBuffer bytes, int at) {
        boolean found = fits(bytes, at, SegmentHeader.BYTES) && bytes.getInt(at) == 0x48525347;
        if (found) {
            seal(bytes, at, SegmentHeader.BYTES);
        }
        return found;
    }

    private static void index(ByteBuffer file, long segmentId) {
        seal(file, 0, IndexFile.HEADER_BYTES);
        for (int number = 0; fits(file, IndexFile.positionOf(number), INDEX_ENTRY_BYTES); number++) {
            ByteBuffer owner = ByteBuffer.allocate(16).putInt(FileFormat.VERSION);
            sealAfter(owner.putLong(segmentId).putInt(number).flip(), file, IndexFile.positionOf(number), Mark.BYTES);
        }
    }

    private static void tags(ByteBuffer file) {
        seal(file, 0, TAG_HEADER_BYTES);
        for (long at = TAG_HEADER_BYTES; fits(file, at, TAG_HEAD_BYTES); ) {
            ByteBuffer owner = file.slice(TAG_IDENTITY_AT, 3 * Long.BYTES);
            long covered = TAG_HEAD_BYTES + Integer.toUnsignedLong(file.getInt((int) at + 2 * Mark.BYTES));
            sealAfter(owner.duplicate(), file, at, TAG_HEAD_BYTES - Integer.BYTES);
            sealAfter(owner, file, at, covered);
            at += covered + Integer.BYTES;
        }
    }

    private static void sealAfter(ByteBuffer owner, ByteBuffer file, long at, long covered) {
        if (fits(file, at, covered + Integer.BYTES)) {
            var crc = new CRC32C();
            crc.update(owner);
            crc.update(file.slice((int) at, (int) covered));
            file.putInt((int) (at + covered), (int) crc.getValue());
        }
    }

    private static void seal(ByteBuffer bytes, int at, int length) {
        if (fits(bytes, at, length)) {
            put(bytes, at + length - Integer.BYTES, at, length - Integer.BYTES);
        }
    }

    private static void put(ByteBuffer bytes, int checksumAt, long from, long length) {
        if (fits(bytes, from, length)) {
            bytes.putInt(checksumAt, FileFormat.checksum(bytes, (int) from, (int) length));
        }
    }

    private static boolean fits(ByteBuffer bytes, long at, long length) {
        return at >= 0 && length >= 0 && at + length <= bytes.limit();
    }
}
