package dev.headrace.storage;

import dev.headrace.protocol.Batch;
import io.netty.buffer.ByteBuf;
import java.io.IOException;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.utils.internals.ByteUtils;
import org.jspecify.annotations.Nullable;

/** One read through a {@link TagBlock}: takes from the segment only what the block says may be wanted. */
final class TagLookup {
    private record Place(int at, int sizeBytes, int checksum) {}

    private final TagQuery query;
    private final ByteSource segment;
    private final ByteBuffer block;
    private final ByteBuf found = TagBlock.heapBuffer();
    private final List<Place> places = new ArrayList<>();
    private long readBytes;

    TagLookup(TagQuery query, ByteSource segment, ByteBuffer block) {
        this.query = query;
        this.segment = segment;
        this.block = block;
        this.readBytes = block.remaining();
    }

    /**
     * Stops before a batch that is not as the block describes it, since only an ordinary read can tell which of the two
     * is damaged. Returns null if that leaves nothing.
     *
     * @param from where the block begins
     * @param endPosition where the segment ends
     */
    @Nullable
    TagCandidates run(Mark from, long endPosition, ReadRange range) throws IOException {
        try {
            return walk(from, endPosition, range);
        } catch (BufferUnderflowException | IllegalArgumentException unreadable) {
            return null;
        }
    }

    private @Nullable TagCandidates walk(Mark from, long endPosition, ReadRange range) throws IOException {
        long position = from.position();
        long offset = from.offset();
        while (block.hasRemaining() && (offset <= range.offset() || found.readableBytes() < range.maxBytes())) {
            int sizeBytes = (int) ByteUtils.readVarlong(block);
            long endOffset = offset + ByteUtils.readVarlong(block);
            long entries = ByteUtils.readVarlong(block);
            if (endOffset > range.limitOffset()
                    || sizeBytes < Batch.HEADER_BYTES
                    || sizeBytes > endPosition - position) {
                break;
            }
            if (entries > 1) {
                int headerChecksum = block.getInt();
                boolean wanted = entries % 2 == 1 ? locate(entries / 2) : anyWanted(entries / 2);
                if (wanted && endOffset > range.offset() && !take(position, sizeBytes, headerChecksum)) {
                    break;
                }
            }
            position += sizeBytes;
            offset = endOffset;
        }
        return offset > range.offset() ? new TagCandidates(found, List.of(), offset, readBytes) : null;
    }

    private boolean anyWanted(long entries) {
        places.clear();
        boolean wanted = false;
        for (long i = 0; i < entries; i++) {
            wanted |= query.mayWant(block.getChar());
        }
        return wanted;
    }

    private boolean locate(long entries) {
        places.clear();
        int at = 0;
        int lastTaken = -1;
        for (long i = 0; i < entries; i++) {
            char hash = block.getChar();
            at += (int) ByteUtils.readVarlong(block);
            int sizeBytes = (int) ByteUtils.readVarlong(block);
            int checksum = block.getInt();
            if (at != lastTaken && query.mayWant(hash)) {
                places.add(new Place(at, sizeBytes, checksum));
                lastTaken = at;
            }
        }
        return !places.isEmpty();
    }

    private boolean take(long position, int sizeBytes, int headerChecksum) throws IOException {
        int at = found.writerIndex();
        boolean whole = places.isEmpty() || (long) places.size() * TagBlock.PAGE_BYTES > sizeBytes;
        boolean intact = read(position, whole ? sizeBytes : Batch.HEADER_BYTES)
                && matches(at, Batch.HEADER_BYTES, headerChecksum)
                && Batch.sizeBytes(found, at) == sizeBytes
                && (whole ? Batch.checksumMatches(found, at) : takeRecords(position, at));
        if (!intact) {
            found.writerIndex(at);
        }
        return intact;
    }

    private boolean takeRecords(long position, int batchAt) throws IOException {
        int batchBytes = Batch.sizeBytes(found, batchAt);
        for (Place place : places) {
            if (place.at() < 0 || place.sizeBytes() > batchBytes - place.at()) {
                return false;
            }
            int at = found.writerIndex();
            if (!read(position + place.at(), place.sizeBytes()) || !matches(at, place.sizeBytes(), place.checksum())) {
                return false;
            }
        }
        Batch.resize(found, batchAt, found.writerIndex() - batchAt, places.size());
        Batch.seal(found, batchAt);
        return true;
    }

    private boolean read(long position, int sizeBytes) throws IOException {
        ByteBuffer room = found.ensureWritable(sizeBytes).nioBuffer(found.writerIndex(), sizeBytes);
        segment.read(room, position);
        found.writerIndex(found.writerIndex() + sizeBytes);
        readBytes += sizeBytes;
        return !room.hasRemaining();
    }

    private boolean matches(int at, int sizeBytes, int checksum) {
        return TagBlock.checksum(found.array(), found.arrayOffset() + at, sizeBytes) == checksum;
    }
}
