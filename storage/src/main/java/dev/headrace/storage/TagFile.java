package dev.headrace.storage;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * The tag index of one segment, as far as it went at one moment. The file has a header that says how far that is, then
 * blocks, each of which is a {@link TagBlock} between a head and a checksum. It is never synced: every part is checked
 * when it is read, and a file that fails is built again. Any thread may use it.
 */
final class TagFile {
    private static final int HEADER_BYTES = 80;

    /** The marks at which the block begins and ends, the size of its body, and a checksum. */
    private static final int HEAD_BYTES = 2 * Mark.BYTES + 2 * Integer.BYTES;

    /** A block's body, and where in the segment it begins. */
    record Block(Mark from, ByteBuffer body) {}

    private record Listed(long endOffset, long position, int bodyBytes) {}

    private final Segment segment;
    private final UUID fingerprint;
    private final Mark end;
    private final long sizeBytes;

    /** Listed by the first reader, so that a segment that nobody reads costs one look at its header. */
    private volatile @Nullable List<Listed> blocks;

    private TagFile(Segment segment, UUID fingerprint, Mark end, long sizeBytes, @Nullable List<Listed> blocks) {
        this.segment = segment;
        this.fingerprint = fingerprint;
        this.end = end;
        this.sizeBytes = sizeBytes;
        this.blocks = blocks;
    }

    static TagFile empty(Segment segment, TagHeaders headers) {
        return new TagFile(segment, headers.fingerprint(), segment.start(), HEADER_BYTES, List.of());
    }

    /** Null unless the file says that it is this segment's index of these headers. */
    static @Nullable TagFile open(ByteSource file, Segment segment, TagHeaders headers) throws IOException {
        ByteBuffer header = FileFormat.read(file, 0, HEADER_BYTES);
        if (header.limit() < HEADER_BYTES) {
            return null;
        }
        Mark end = Mark.readFrom(header.position(FileFormat.PREAMBLE_BYTES));
        var found = new TagFile(segment, headers.fingerprint(), end, header.getLong(), null);
        return header.clear().equals(found.header()) ? found : null;
    }

    private ByteBuffer header() {
        ByteBuffer header = FileFormat.TAGS.begin(HEADER_BYTES);
        end.writeTo(header);
        return FileFormat.seal(header.putLong(sizeBytes).put(identity()));
    }

    private ByteBuffer identity() {
        return ByteBuffer.allocate(3 * Long.BYTES)
                .putLong(segment.id())
                .putLong(fingerprint.getMostSignificantBits())
                .putLong(fingerprint.getLeastSignificantBits())
                .flip();
    }

    Segment segment() {
        return segment;
    }

    /** Everything in the segment before it is indexed. */
    Mark end() {
        return end;
    }

    boolean reachesPast(long offset) {
        return sizeBytes > HEADER_BYTES && end.offset() > offset;
    }

    /** False if other headers are wanted now, or the segment has been cut short. */
    boolean suits(TagHeaders headers) {
        return fingerprint.equals(headers.fingerprint())
                && end.position() <= segment.end().position();
    }

    /** Adds a block that ends at the mark, and returns the index as it is then. */
    TagFile append(DiskFile file, ByteBuffer body, Mark to) throws IOException {
        var added = new Listed(to.offset(), sizeBytes, body.remaining());
        ByteBuffer block = ByteBuffer.allocate(HEAD_BYTES + added.bodyBytes() + Integer.BYTES);
        end.writeTo(block);
        to.writeTo(block);
        block.putInt(added.bodyBytes());
        block.putInt(checksum(block, block.position())).put(body);
        block.putInt(checksum(block, block.position()));
        if (sizeBytes == HEADER_BYTES) {
            file.truncate(0);
        }
        file.write(sizeBytes, block.flip());

        List<Listed> listed = blocks;
        if (listed != null) {
            listed = new ArrayList<>(listed);
            listed.add(added);
        }
        var longer = new TagFile(segment, fingerprint, to, sizeBytes + block.capacity(), listed);
        file.write(0, longer.header());
        return longer;
    }

    /** The block that holds an offset below the {@link #end}, or null if the file is damaged. */
    @Nullable
    Block blockAt(ByteSource file, long offset) throws IOException {
        List<Listed> listed = blocks;
        if (listed == null) {
            listed = list(file);
            if (listed == null) {
                return null;
            }
            blocks = listed;
        }
        int low = 0;
        for (int high = listed.size() - 1; low < high; ) {
            int middle = (low + high) >>> 1;
            if (listed.get(middle).endOffset() <= offset) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        Listed wanted = listed.get(low);
        int covered = HEAD_BYTES + wanted.bodyBytes();
        ByteBuffer block = FileFormat.readClaimed(file, wanted.position(), (long) covered + Integer.BYTES);
        if (!isIntact(block, covered)) {
            return null;
        }
        Mark from = Mark.readFrom(block);
        boolean expected = Mark.readFrom(block).offset() == wanted.endOffset();
        return expected ? new Block(from, block.slice(HEAD_BYTES, wanted.bodyBytes())) : null;
    }

    /** The blocks must form a chain from the segment's start to the end, or a crash has mixed two builds. */
    private @Nullable List<Listed> list(ByteSource file) throws IOException {
        var listed = new ArrayList<Listed>();
        Mark reached = segment.start();
        for (long position = HEADER_BYTES; position < sizeBytes; ) {
            ByteBuffer head = FileFormat.read(file, position, HEAD_BYTES);
            if (!isIntact(head, HEAD_BYTES - Integer.BYTES)
                    || !Mark.readFrom(head).equals(reached)) {
                return null;
            }
            reached = Mark.readFrom(head);
            int bodyBytes = head.getInt();
            if (bodyBytes < 0 || bodyBytes > Integer.MAX_VALUE - HEAD_BYTES - Integer.BYTES) {
                return null;
            }
            listed.add(new Listed(reached.offset(), position, bodyBytes));
            position += HEAD_BYTES + bodyBytes + Integer.BYTES;
        }
        return reached.equals(end) ? listed : null;
    }

    private boolean isIntact(ByteBuffer bytes, int covered) {
        return bytes.limit() == covered + Integer.BYTES && bytes.getInt(covered) == checksum(bytes, covered);
    }

    /** Covers whose block it is, so that one from another segment or for other headers does not pass. */
    private int checksum(ByteBuffer bytes, int covered) {
        var crc = new CRC32C();
        crc.update(identity());
        crc.update(bytes.slice(0, covered));
        return (int) crc.getValue();
    }
}
