package dev.headrace.server.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.headrace.server.api.Caller;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.handler.codec.http.DefaultHttpRequest;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaderValues;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpVersion;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.HashMap;
import java.util.List;
import org.apache.kafka.common.security.auth.KafkaPrincipal;

/**
 * A call and its reply as they travel between nodes. The call keeps its caller, and nothing else of its headers: the
 * first node has checked them. Text and bytes follow a 32-bit length, and the body takes the rest.
 */
public final class Relay {
    private Relay() {}

    /** For another node's {@link HttpService#answerRelayed}. */
    public static byte[] pack(Request request) {
        Received received = request.received();
        Caller caller = received.caller();
        ByteBuf out = Unpooled.buffer();
        List.of(
                        received.head().method().name(),
                        received.head().uri(),
                        request.userAgent(),
                        caller.principal().getPrincipalType(),
                        caller.principal().getName(),
                        caller.listener())
                .forEach(text -> put(out, text.getBytes(UTF_8)));
        put(out, caller.address().getAddress());
        return ByteBufUtil.getBytes(out.writeBytes(received.body()));
    }

    static Received unpackCall(byte[] packed) {
        ByteBuf in = Unpooled.wrappedBuffer(packed);
        var head = new DefaultHttpRequest(HttpVersion.HTTP_1_1, HttpMethod.valueOf(text(in)), text(in));
        head.headers()
                .set(HttpHeaderNames.USER_AGENT, text(in))
                .set(HttpHeaderNames.CONTENT_TYPE, HttpHeaderValues.APPLICATION_JSON);
        var principal = new KafkaPrincipal(text(in), text(in));
        String listener = text(in);
        try {
            var caller = new Caller(principal, InetAddress.getByAddress(bytes(in)), listener);
            return new Received(head, ByteBufUtil.getBytes(in), caller, true, null);
        } catch (UnknownHostException e) {
            throw new IllegalArgumentException("A relayed call has a malformed address", e);
        }
    }

    static byte[] pack(Reply reply) {
        ByteBuf out = Unpooled.buffer()
                .writeShort(reply.status().code())
                .writeShort(reply.headers().size());
        reply.headers().forEach((name, value) -> {
            put(out, name.getBytes(UTF_8));
            put(out, value.getBytes(UTF_8));
        });
        return ByteBufUtil.getBytes(out.writeBytes(reply.body().getBytes(UTF_8)));
    }

    /** What the other node answered, as a reply that a route may give for its own. */
    public static Reply unpackReply(byte[] packed) {
        ByteBuf in = Unpooled.wrappedBuffer(packed);
        HttpResponseStatus status = HttpResponseStatus.valueOf(in.readUnsignedShort());
        var headers = new HashMap<String, String>();
        for (int left = in.readUnsignedShort(); left > 0; left--) {
            headers.put(text(in), text(in));
        }
        return Reply.relayed(status, headers, () -> in.toString(UTF_8));
    }

    private static void put(ByteBuf out, byte[] field) {
        out.writeInt(field.length).writeBytes(field);
    }

    private static byte[] bytes(ByteBuf in) {
        return ByteBufUtil.getBytes(in.readSlice(in.readInt()));
    }

    private static String text(ByteBuf in) {
        return new String(bytes(in), UTF_8);
    }
}
