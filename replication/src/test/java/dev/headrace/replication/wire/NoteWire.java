package dev.headrace.replication.wire;

import dev.headrace.protocol.PartitionId;
import dev.headrace.protocol.fuzz.TrackedBuffers;
import dev.headrace.protocol.fuzz.WireFormat;
import dev.headrace.storage.EpochHistory;
import dev.headrace.storage.EpochHistory.EpochStart;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.Uuid;

/** The messages of replication links, for the fuzzer. */
public final class NoteWire {
    private NoteWire() {}

    public static WireFormat<?> format() {
        var log = new Note.Extent(0, 9, new EpochHistory(List.of(new EpochStart(0, 0), new EpochStart(2, 5))));
        List<Note> notes = List.of(
                new Note.Begin(1, new PartitionId(new Uuid(1, 2), 3), 2, new Note.Seat(1, true, false), log),
                new Note.Records(1, 2, Unpooled.copyLong(3, 4)),
                new Note.Histories(1, 2, Unpooled.copyInt(5)),
                new Note.Marks(1, 2, 3, 4),
                new Note.Ready(1, 2, 3),
                new Note.Ack(1, 2, 3, 4, 5, 6),
                new Note.Offer(1, 2, true),
                new Note.Stop(1));
        var samples = new ArrayList<>(List.of(notes));
        notes.forEach(note -> samples.add(List.of(note)));
        return new WireFormat<>(
                samples,
                NoteWire::encode,
                NoteWire::decode,
                List.of(IllegalArgumentException.class, IndexOutOfBoundsException.class));
    }

    private static byte[] encode(List<Note> notes) {
        ByteBuf table = Unpooled.buffer().writeInt(0);
        ByteBuf carried = Unpooled.buffer();
        for (Note note : notes) {
            ByteBuf part = NoteFormat.write(note, table);
            if (part != null) {
                carried.writeBytes(part.duplicate());
            }
        }
        return ByteBufUtil.getBytes(
                table.setInt(0, table.readableBytes() - Integer.BYTES).writeBytes(carried));
    }

    private static List<Note> decode(byte[] bytes) {
        var buffers = new TrackedBuffers();
        var notes = new ArrayList<Note>();
        try {
            NoteFormat.read(buffers.copyOf(bytes, 0, bytes.length), note -> {
                notes.add(copy(note));
                NoteFormat.discard(note);
            });
        } finally {
            buffers.assertAllReleased();
        }
        return notes;
    }

    private static Note copy(Note note) {
        if (note instanceof Note.Records records) {
            return new Note.Records(note.stream(), records.highWatermark(), Unpooled.copiedBuffer(records.batches()));
        }
        return note instanceof Note.Histories histories
                ? new Note.Histories(note.stream(), histories.endOffset(), Unpooled.copiedBuffer(histories.encoded()))
                : note;
    }
}
