package dev.headrace.replication.wire;

import dev.headrace.protocol.PartitionId;
import dev.headrace.storage.EpochHistory;
import dev.headrace.storage.EpochHistory.EpochStart;
import io.netty.buffer.ByteBuf;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/**
 * A message on a replication link is the size of a table, the table of notes, and then the bytes that they carry, so
 * that batches go from a producer's frame to the socket without a copy. This is version 1 of the peer protocol.
 */
public final class NoteFormat {
    private static final byte BEGIN = 1;
    private static final byte RECORDS = 2;
    private static final byte HISTORIES = 3;
    private static final byte MARKS = 4;
    private static final byte READY = 5;
    private static final byte ACK = 6;
    private static final byte STOP = 7;
    private static final byte OFFER = 8;

    private NoteFormat() {}

    /** Adds the note to the table, and returns the bytes that it carries, if any. */
    static @Nullable ByteBuf write(Note note, ByteBuf table) {
        table.writeLong(note.stream());
        if (note instanceof Note.Records records) {
            table.writeByte(RECORDS)
                    .writeLong(records.highWatermark())
                    .writeInt(records.batches().readableBytes());
            return records.batches();
        } else if (note instanceof Note.Ack ack) {
            table.writeByte(ACK).writeLong(ack.writtenOffset()).writeLong(ack.syncedOffset());
            table.writeLong(ack.startOffset()).writeLong(ack.compactedOffset()).writeLong(ack.historiesOffset());
        } else if (note instanceof Note.Marks marks) {
            table.writeByte(MARKS).writeLong(marks.highWatermark());
            table.writeLong(marks.startOffset()).writeLong(marks.compactedEverywhere());
        } else if (note instanceof Note.Histories histories) {
            table.writeByte(HISTORIES)
                    .writeLong(histories.endOffset())
                    .writeInt(histories.encoded().readableBytes());
            return histories.encoded();
        } else if (note instanceof Note.Begin begin) {
            writeBegin(begin, table.writeByte(BEGIN));
        } else if (note instanceof Note.Ready ready) {
            table.writeByte(READY).writeLong(ready.incarnation()).writeLong(ready.endOffset());
        } else if (note instanceof Note.Offer offer) {
            table.writeByte(OFFER).writeLong(offer.startOffset()).writeBoolean(offer.hasReaders());
        } else {
            table.writeByte(STOP);
        }
        return null;
    }

    private static void writeBegin(Note.Begin begin, ByteBuf table) {
        Uuid topic = begin.partition().topicId();
        table.writeLong(topic.getMostSignificantBits()).writeLong(topic.getLeastSignificantBits());
        table.writeInt(begin.partition().index()).writeInt(begin.leaderEpoch());
        Note.Seat seat = begin.seat();
        table.writeInt(seat.sinceEpoch()).writeBoolean(seat.outsider()).writeBoolean(seat.newcomer());
        table.writeLong(begin.log().startOffset()).writeLong(begin.log().endOffset());
        List<EpochStart> starts = begin.log().epochs().starts();
        table.writeInt(starts.size());
        starts.forEach(start -> table.writeInt(start.epoch()).writeLong(start.startOffset()));
    }

    /**
     * Hands over a message's notes in order, and releases it.
     *
     * @throws RuntimeException if it is malformed, after the notes before the fault
     */
    public static void read(ByteBuf message, Consumer<Note> receiver) {
        try {
            ByteBuf table = message.readSlice(message.readInt());
            while (table.isReadable()) {
                receiver.accept(readNote(table, message));
            }
        } finally {
            message.release();
        }
    }

    private static Note readNote(ByteBuf table, ByteBuf carried) {
        long stream = table.readLong();
        byte type = table.readByte();
        return switch (type) {
            case BEGIN -> readBegin(stream, table);
            case RECORDS -> new Note.Records(stream, table.readLong(), carried.readRetainedSlice(table.readInt()));
            case HISTORIES -> new Note.Histories(stream, table.readLong(), carried.readRetainedSlice(table.readInt()));
            case MARKS -> new Note.Marks(stream, table.readLong(), table.readLong(), table.readLong());
            case READY -> new Note.Ready(stream, table.readLong(), table.readLong());
            case ACK ->
                new Note.Ack(
                        stream,
                        table.readLong(),
                        table.readLong(),
                        table.readLong(),
                        table.readLong(),
                        table.readLong());
            case OFFER -> new Note.Offer(stream, table.readLong(), table.readBoolean());
            case STOP -> new Note.Stop(stream);
            default -> throw new IllegalArgumentException("There is no note of type " + type);
        };
    }

    private static Note readBegin(long stream, ByteBuf table) {
        var partition = new PartitionId(new Uuid(table.readLong(), table.readLong()), table.readInt());
        int leaderEpoch = table.readInt();
        var seat = new Note.Seat(table.readInt(), table.readBoolean(), table.readBoolean());
        long startOffset = table.readLong();
        long endOffset = table.readLong();
        List<EpochStart> starts = new ArrayList<>();
        for (int count = table.readInt(); count > 0; count--) {
            starts.add(new EpochStart(table.readInt(), table.readLong()));
        }
        return new Note.Begin(
                stream,
                partition,
                leaderEpoch,
                seat,
                new Note.Extent(startOffset, endOffset, new EpochHistory(starts)));
    }

    /** Lets go of a note that nobody wants. */
    public static void discard(Note note) {
        if (note instanceof Note.Records records) {
            records.batches().release();
        } else if (note instanceof Note.Histories histories) {
            histories.encoded().release();
        }
    }
}
