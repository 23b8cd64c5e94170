package dev.headrace.server.network;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.headrace.cluster.login.Logins;
import dev.headrace.protocol.Requests;
import dev.headrace.protocol.fuzz.FuzzTarget;
import dev.headrace.server.network.FuzzedPort.Served;
import dev.headrace.server.token.SampleTokens;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.TreeSet;
import org.apache.kafka.common.message.ApiVersionsRequestData;
import org.apache.kafka.common.message.MetadataRequestData;
import org.apache.kafka.common.message.RequestHeaderData;
import org.apache.kafka.common.message.SaslAuthenticateRequestData;
import org.apache.kafka.common.message.SaslHandshakeRequestData;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.ApiMessage;
import org.apache.kafka.common.protocol.ByteBufferAccessor;

/**
 * What a client sends to the Kafka side of a port. An input is a byte for the {@link Mode}, one for the size of the
 * reads or the SASL mechanism, and the rest.
 */
public final class FrameFuzz implements FuzzTarget {
    enum Mode {
        /** Handlers get the requests that Kafka's own decoder finds in the bytes, up to the first that it cannot read. */
        STREAM,
        /** The same for one frame, whose size is put before it. */
        FRAME,
        /** Where logins are required, nothing reaches a handler without the password. */
        STRANGER,
        /** See {@link LoginScript}. */
        LOGIN
    }

    private final SampleTokens tokens = SampleTokens.create();

    public FrameFuzz() throws IOException {}

    @Override
    public List<byte[]> samples() {
        var samples = new ArrayList<byte[]>();
        for (ApiKeys key : FuzzedPort.NOTED) {
            for (short version : new TreeSet<>(List.of(key.oldestVersion(), key.latestVersion()))) {
                byte[] frame = frames(version, SampleRequests.of(key, version));
                samples.add(input(Mode.FRAME, 0, Arrays.copyOfRange(frame, Integer.BYTES, frame.length)));
            }
        }
        ApiMessage produce = SampleRequests.of(ApiKeys.PRODUCE, (short) 3);
        ApiMessage plain = new SaslAuthenticateRequestData()
                .setAuthBytes(LoginScript.sample("PLAIN").getBytes(UTF_8));
        for (int readBytes : new int[] {0, 1, 9}) {
            samples.add(input(
                    Mode.STREAM,
                    readBytes,
                    frames(3, new ApiVersionsRequestData(), produce, produce, new MetadataRequestData())));
            samples.add(input(
                    Mode.STRANGER,
                    readBytes,
                    frames(1, new SaslHandshakeRequestData().setMechanism("PLAIN"), plain, new MetadataRequestData())));
        }
        for (String otherProtocol : List.of("GET / HTTP/1.1\r\n\r\n", "\26\3\1\0\1\1", "\0\0\0\16HRPL")) {
            samples.add(input(Mode.STREAM, 0, otherProtocol.getBytes(UTF_8)));
        }
        for (int choice = 0; choice < 2 * LoginScript.MECHANISMS.size(); choice++) {
            String script = LoginScript.sample(mechanism(choice));
            samples.add(input(Mode.LOGIN, choice, script.getBytes(UTF_8)));
            if (script.contains("$P")) {
                samples.add(input(Mode.LOGIN, choice, script.replace("$P", "$W").getBytes(UTF_8)));
            }
        }
        return samples;
    }

    static byte[] input(Mode mode, int choice, byte[] rest) {
        return FuzzTarget.input(rest, List.of(Mode.values()).indexOf(mode), choice);
    }

    private static byte[] frames(int version, ApiMessage... requests) {
        ByteBuf all = Unpooled.buffer();
        for (ApiMessage request : requests) {
            all.writeBytes(Requests.frame(request, version, all.writerIndex()));
        }
        return ByteBufUtil.getBytes(all);
    }

    private static String mechanism(int choice) {
        return LoginScript.MECHANISMS.get(choice / 2 % LoginScript.MECHANISMS.size());
    }

    @Override
    public long allowedBytes(byte[] input) {
        return (2 << 20) + 2048L * input.length;
    }

    @Override
    public void run(byte[] input) throws GeneralSecurityException {
        if (input.length < 2) {
            return;
        }
        Mode mode = Mode.values()[Byte.toUnsignedInt(input[0]) % Mode.values().length];
        int choice = Byte.toUnsignedInt(input[1]);
        byte[] rest = Arrays.copyOfRange(input, 2, input.length);
        var port = new FuzzedPort(
                mode == Mode.STREAM || mode == Mode.FRAME ? Logins.NONE : tokens.logins(),
                tokens.validator(),
                choice == 0 || mode == Mode.LOGIN ? FuzzedPort.MAX_FRAME_BYTES : choice);
        switch (mode) {
            case STREAM -> assertServedAsKafkaReadsIt(port, rest);
            case FRAME ->
                assertServedAsKafkaReadsIt(
                        port,
                        ByteBuffer.allocate(Integer.BYTES + rest.length)
                                .putInt(rest.length)
                                .put(rest)
                                .array());
            case STRANGER -> {
                port.send(rest);
                if (!port.served.isEmpty()) {
                    assertThat(new String(rest, ISO_8859_1)).contains(LoginScript.sample("PLAIN"));
                }
            }
            case LOGIN ->
                new LoginScript(port, mechanism(choice), choice % 2 == 1, tokens.issued())
                        .play(new String(rest, ISO_8859_1));
        }
        port.closeLeavingNothing();
    }

    private static void assertServedAsKafkaReadsIt(FuzzedPort port, byte[] bytes) {
        ByteBuffer replies = port.send(bytes);
        var expected = new ArrayList<Served>();
        for (ByteBuffer stream = ByteBuffer.wrap(bytes); stream.remaining() >= Integer.BYTES; ) {
            int size = stream.getInt();
            if (size < 0 || size > stream.remaining()) {
                break;
            }
            ByteBuffer frame = stream.slice(stream.position(), size);
            stream.position(stream.position() + size);
            if (!read(frame, expected)) {
                boolean otherProtocol = bytes[0] != 0;
                assertThat(otherProtocol || !port.isOpen())
                        .as("closed on a bad frame")
                        .isTrue();
                break;
            }
            int replyBytes = replies.getInt();
            assertThat(replies.getInt(replies.position()))
                    .as("the correlation id")
                    .isEqualTo(frame.getInt(4));
            replies.position(replies.position() + replyBytes);
        }
        assertThat(port.served).isEqualTo(expected);
    }

    /** Returns whether the frame is a request that gets a reply. */
    private static boolean read(ByteBuffer frame, List<Served> expected) {
        RequestHeaderData header;
        ApiKeys key;
        ApiMessage request;
        try {
            key = ApiKeys.forId(frame.getShort(0));
            var in = new ByteBufferAccessor(frame);
            header = new RequestHeaderData(in, key.requestHeaderVersion(frame.getShort(2)));
            if (!key.isVersionSupported(header.requestApiVersion())
                    || !ApiKeys.brokerApis().contains(key)) {
                return key == ApiKeys.API_VERSIONS;
            }
            request = key.messageType.newRequest();
            request.read(in, header.requestApiVersion());
        } catch (RuntimeException unreadable) {
            return false;
        }
        if (FuzzedPort.NOTED.contains(key)) {
            expected.add(new Served("ANONYMOUS", header.requestApiVersion(), request));
        }
        return true;
    }
}
