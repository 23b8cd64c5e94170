package dev.headrace.server.peer;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.headrace.cluster.forming.FormingWire;
import dev.headrace.cluster.member.ControlWire;
import dev.headrace.protocol.fuzz.FuzzTarget;
import dev.headrace.protocol.fuzz.TrackedBuffers;
import dev.headrace.protocol.fuzz.WireFormat;
import dev.headrace.protocol.peer.Hello;
import dev.headrace.protocol.peer.Link;
import dev.headrace.protocol.peer.Service;
import dev.headrace.replication.wire.NoteWire;
import dev.headrace.server.calls.FuzzedCalls;
import dev.headrace.server.calls.FuzzedQuestions;
import dev.headrace.server.http.RelayWire;
import dev.headrace.server.network.Complaints;
import dev.headrace.server.report.ReportWire;
import dev.headrace.server.steering.SteeringWire;
import dev.headrace.server.transactions.TransactionWire;
import dev.headrace.storage.HistoriesWire;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.channel.embedded.EmbeddedChannel;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.zip.CRC32C;

/**
 * What other nodes send. An input's first byte chooses between a link's raw bytes, a message of some
 * {@link WireFormat}, a call's envelope, and the content of some question or answer. The second is the size of the link's
 * reads, or says whether the message's checksums are repaired.
 */
public final class PeerFuzz implements FuzzTarget {
    private static final int MAX_MESSAGE_BYTES = 64 << 10;
    private static final byte[] FILLER = "x".repeat(8 << 10).getBytes(UTF_8);
    private static final Greeting OURS = new Greeting(Service.CONTROL.code(), (short) 1, (short) 1, 1, "cluster");

    /** A command or a founding, which lies within a message behind its length. */
    private static final Set<Integer> NESTED_MAGICS = Set.of(0x4852434d, 0x4852464f);

    private final List<WireFormat<?>> formats = new ArrayList<>();
    private final List<FuzzedQuestions.Content> contents = new FuzzedQuestions().contents();

    public PeerFuzz() throws IOException {
        formats.addAll(List.of(ControlWire.format(), FormingWire.calls(), FormingWire.introductions()));
        formats.addAll(List.of(NoteWire.format(), HistoriesWire.format(), SteeringWire.format()));
        formats.addAll(TransactionWire.formats());
        formats.addAll(RelayWire.formats());
        formats.addAll(ReportWire.formats());
    }

    @Override
    public List<byte[]> samples() throws Exception {
        var samples = new ArrayList<byte[]>();
        ByteBuf greeting = OURS.encode();
        ByteBuf link = Unpooled.buffer().writeInt(greeting.readableBytes()).writeBytes(greeting);
        link.writeInt(0).writeInt(Long.BYTES).writeLong(1).writeInt(100).writeZero(100);
        for (int readBytes : new int[] {0, 1, 7}) {
            samples.add(FuzzTarget.input(ByteBufUtil.getBytes(link), 0, readBytes));
        }
        for (int i = 0; i < formats.size(); i++) {
            for (byte[] message : formats.get(i).encodedSamples()) {
                samples.add(inputOf(message, i + 1));
            }
        }
        samples.add(FuzzTarget.input(FuzzedCalls.sample(), formats.size() + 1, 0));
        for (int i = 0; i < contents.size(); i++) {
            samples.add(inputOf(contents.get(i).sample(), formats.size() + 2 + i));
        }
        return samples;
    }

    private static byte[] inputOf(byte[] message, int choice) {
        return FuzzTarget.input(message, choice, Arrays.equals(message, sealed(message.clone())) ? 1 : 0);
    }

    @Override
    public long allowedBytes(byte[] input) {
        // A search's question has an expression, and CEL takes about 400 KB to refuse even a short one.
        boolean isHandled = input.length > 0 && choiceOf(input) > formats.size() + 1;
        return (isHandled ? 1 << 20 : 256 << 10) + 512L * input.length;
    }

    private int choiceOf(byte[] input) {
        return Byte.toUnsignedInt(input[0]) % (formats.size() + 2 + contents.size());
    }

    @Override
    public void run(byte[] input) throws Exception {
        if (input.length < 2) {
            return;
        }
        int choice = choiceOf(input);
        byte[] rest = Arrays.copyOfRange(input, 2, input.length);
        if (choice == 0) {
            runLink(rest, Byte.toUnsignedInt(input[1]));
            return;
        }
        byte[] message = (input[1] & 1) != 0 ? sealed(rest) : rest;
        if (choice <= formats.size()) {
            formats.get(choice - 1).check(message);
        } else if (choice == formats.size() + 1) {
            FuzzedCalls.check(message);
        } else {
            contents.get(choice - formats.size() - 2).check(message);
        }
    }

    private static byte[] sealed(byte[] message) {
        ByteBuffer bytes = ByteBuffer.wrap(message);
        for (int at = message.length - Integer.BYTES; at >= Integer.BYTES; at--) {
            if (message[at] == 'H' && NESTED_MAGICS.contains(bytes.getInt(at))) {
                seal(bytes, at, bytes.getInt(at - Integer.BYTES));
            }
        }
        seal(bytes, 0, message.length);
        return message;
    }

    private static void seal(ByteBuffer bytes, int at, int length) {
        if (length >= Integer.BYTES && length <= bytes.limit() - at) {
            var crc = new CRC32C();
            crc.update(bytes.slice(at, length - Integer.BYTES));
            bytes.putInt(at + length - Integer.BYTES, (int) crc.getValue());
        }
    }

    /** Once a link is open it delivers exactly the whole messages, however they are cut into reads. */
    private static void runLink(byte[] sent, int readBytes) {
        // Only a large read is sliced, so without a size the bytes come in one, followed by a message that fills it.
        byte[] stream = readBytes > 0
                ? sent
                : ByteBuffer.allocate(sent.length + Integer.BYTES + FILLER.length)
                        .put(sent)
                        .putInt(FILLER.length)
                        .put(FILLER)
                        .array();
        var buffers = new TrackedBuffers();
        var heard = new Heard();
        var channel = new EmbeddedChannel();
        channel.config().setAllocator(buffers);
        var connection = new Connection(channel, null, new Complaints("peer"), (greeted, theirs) -> {
            String objection = OURS.whyRejects(theirs);
            if (objection == null) {
                greeted.open(OURS.hear(theirs), MAX_MESSAGE_BYTES);
            } else {
                greeted.reject(objection);
            }
        });
        connection.reportTo(heard);
        connection.install();
        int step = readBytes > 0 ? readBytes : stream.length;
        for (int at = 0; at < stream.length && channel.isOpen(); at += step) {
            channel.writeInbound(buffers.copyOf(stream, at, Math.min(stream.length, at + step)));
        }
        channel.finishAndReleaseAll();

        List<ByteBuffer> whole = wholeMessages(ByteBuffer.wrap(stream));
        assertThat(heard.messages).isEqualTo(heard.peer == null ? List.of() : whole.subList(1, whole.size()));
        if (heard.peer != null) {
            assertThat(heard.peer.version()).isEqualTo(OURS.highestVersion());
            assertThat(heard.peer.clusterId()).isEqualTo(OURS.clusterId());
        }
        assertThat(heard.ends).isOne();
        buffers.assertAllReleased();
    }

    private static List<ByteBuffer> wholeMessages(ByteBuffer stream) {
        var messages = new ArrayList<ByteBuffer>();
        while (stream.remaining() >= Integer.BYTES) {
            int size = stream.getInt();
            if (size < 0 || size > stream.remaining()) {
                break;
            }
            messages.add(stream.slice(stream.position(), size));
            stream.position(stream.position() + size);
        }
        return messages;
    }

    private static final class Heard implements Link.Listener {
        final List<ByteBuffer> messages = new ArrayList<>();
        Hello peer;
        int ends;

        @Override
        public void opened(Link link, Hello hello) {
            peer = hello;
        }

        @Override
        public void received(ByteBuf message) {
            messages.add(ByteBuffer.wrap(ByteBufUtil.getBytes(message)));
            message.release();
        }

        @Override
        public void closed(Link.End end, String detail) {
            ends++;
        }
    }
}
