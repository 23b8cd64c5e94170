package dev.headrace.server.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.headrace.protocol.fuzz.WireFormat;
import dev.headrace.server.api.Caller;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.handler.codec.http.DefaultHttpRequest;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpVersion;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.security.auth.KafkaPrincipal;

/** HTTP calls and replies as nodes relay them, for the fuzzer. */
public final class RelayWire {
    private static final List<Class<? extends Exception>> REFUSALS =
            List.of(IllegalArgumentException.class, IndexOutOfBoundsException.class);

    private record Call(HttpMethod method, String uri, String userAgent, Caller caller, ByteBuffer body) {}

    private record Answer(int status, Map<String, String> headers, String body) {}

    private RelayWire() {}

    public static List<WireFormat<?>> formats() {
        var caller = new Caller(KafkaPrincipal.ANONYMOUS, InetAddress.getLoopbackAddress(), "default");
        var call = new Call(HttpMethod.PUT, "/api/v1/groups/g?a=b", "tool", caller, UTF_8.encode("{}"));
        var answer = new Answer(200, Map.of("content-type", "application/json"), "{}");
        return List.of(
                new WireFormat<Call>(List.of(call), RelayWire::pack, RelayWire::call, REFUSALS),
                new WireFormat<Answer>(List.of(answer), RelayWire::pack, RelayWire::answer, REFUSALS));
    }

    private static byte[] pack(Call call) {
        var head = new DefaultHttpRequest(HttpVersion.HTTP_1_1, call.method(), call.uri());
        head.headers().set(HttpHeaderNames.USER_AGENT, call.userAgent());
        var received = new Received(head, ByteBufUtil.getBytes(Unpooled.wrappedBuffer(call.body())), call.caller());
        return Relay.pack(new Request(received, null, Map.of(), null));
    }

    private static Call call(byte[] bytes) {
        Received received = Relay.unpackCall(bytes);
        return new Call(
                received.head().method(),
                received.head().uri(),
                received.head().headers().get(HttpHeaderNames.USER_AGENT),
                received.caller(),
                ByteBuffer.wrap(received.body()));
    }

    private static byte[] pack(Answer answer) {
        return Relay.pack(Reply.relayed(HttpResponseStatus.valueOf(answer.status()), answer.headers(), answer::body));
    }

    private static Answer answer(byte[] bytes) {
        Reply reply = Relay.unpackReply(bytes);
        return new Answer(reply.status().code(), reply.headers(), reply.body());
    }
}
