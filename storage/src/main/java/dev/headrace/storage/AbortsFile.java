package dev.headrace.storage;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The format of a segment's file of aborted transactions: the segment's id, the transactions, and a checksum. */
final class AbortsFile {
    private static final int HEADER_BYTES = FileFormat.PREAMBLE_BYTES + Long.BYTES;

    private AbortsFile() {}

    static SegmentAborts.Filed write(DiskFile file, long segmentId, List<AbortedTransaction> transactions)
            throws IOException {
        ByteBuffer bytes = FileFormat.ABORTS
                .begin(Math.toIntExact(sizeOf(transactions.size())))
                .putLong(segmentId);
        transactions.forEach(transaction -> transaction.writeTo(bytes));
        var filed = new SegmentAborts.Filed(transactions.size(), checksumOf(FileFormat.seal(bytes)));
        file.truncate(0);
        file.write(0, bytes);
        file.sync();
        return filed;
    }

    /** Null unless the file is the one that was written. */
    static @Nullable List<AbortedTransaction> read(ByteSource file, SegmentAborts.Filed expected) throws IOException {
        ByteBuffer bytes = FileFormat.readClaimed(file, 0, sizeOf(expected.count()));
        if (!FileFormat.ABORTS.isIntact(bytes) || checksumOf(bytes) != expected.checksum()) {
            return null;
        }
        bytes.position(HEADER_BYTES);
        var transactions = new ArrayList<AbortedTransaction>(expected.count());
        for (int i = 0; i < expected.count(); i++) {
            transactions.add(AbortedTransaction.readFrom(bytes));
        }
        return transactions;
    }

    private static long sizeOf(int count) {
        return HEADER_BYTES + (long) count * AbortedTransaction.BYTES + Integer.BYTES;
    }

    private static int checksumOf(ByteBuffer sealed) {
        return sealed.getInt(sealed.limit() - Integer.BYTES);
    }
}
