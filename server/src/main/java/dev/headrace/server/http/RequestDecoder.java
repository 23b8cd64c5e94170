package dev.headrace.server.http;

import dev.headrace.server.network.Lobby;
import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.DefaultHeaders.NameValidator;
import io.netty.handler.codec.http.DefaultHttpHeadersFactory;
import io.netty.handler.codec.http.HttpDecoderConfig;
import io.netty.handler.codec.http.HttpMessage;
import io.netty.handler.codec.http.HttpRequestDecoder;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.handler.codec.http.TooLongHttpHeaderException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Netty's decoder, within bounds on what a request holds before anyone has judged it. Its event loop owns it. */
@SuppressWarnings("FutureReturnValueIgnored") // A close that fails leaves nothing to do.
final class RequestDecoder extends HttpRequestDecoder {
    /** A header of four bytes becomes objects of a hundred, so the size alone would not bound the heap. */
    static final int MAX_HEADERS = 100;

    /** For all client listeners together. */
    static final int MAX_HALF_SENT = 512;

    private final Lobby halfSent;
    private final HeaderCount headers;
    private boolean midRequest;
    private @Nullable Runnable leave;

    RequestDecoder(Lobby halfSent) {
        this(halfSent, new HeaderCount());
    }

    private RequestDecoder(Lobby halfSent, HeaderCount headers) {
        super(new HttpDecoderConfig()
                .setMaxInitialLineLength(HttpConnection.MAX_LINE_BYTES)
                .setMaxHeaderSize(HttpConnection.MAX_HEADER_BYTES)
                .setHeadersFactory(headers.of(DefaultHttpHeadersFactory.headersFactory()))
                .setTrailersFactory(headers.of(DefaultHttpHeadersFactory.trailersFactory())));
        this.halfSent = halfSent;
        this.headers = headers;
    }

    @Override
    protected HttpMessage createMessage(String[] initialLine) throws Exception {
        headers.count = 0;
        return super.createMessage(initialLine);
    }

    @Override
    protected void decode(ChannelHandlerContext context, ByteBuf bytes, List<Object> out) throws Exception {
        super.decode(context, bytes, out);
        midRequest = out.isEmpty() || !(out.get(out.size() - 1) instanceof LastHttpContent);
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object read) throws Exception {
        super.channelRead(context, read);
        if (!midRequest) {
            leaveLobby();
        } else if (leave == null && !context.isRemoved()) {
            leave = halfSent.enter(context.channel().remoteAddress(), context::close);
        }
    }

    @Override
    protected void handlerRemoved0(ChannelHandlerContext context) throws Exception {
        leaveLobby();
        super.handlerRemoved0(context);
    }

    private void leaveLobby() {
        if (leave != null) {
            leave.run();
            leave = null;
        }
    }

    /** Checking a name is all that Netty lets others do for each header. */
    private static final class HeaderCount {
        private int count;

        DefaultHttpHeadersFactory of(DefaultHttpHeadersFactory factory) {
            NameValidator<CharSequence> usual = factory.getNameValidator();
            return factory.withNameValidator(name -> {
                if (++count > MAX_HEADERS) {
                    throw new TooLongHttpHeaderException("over " + MAX_HEADERS + " headers");
                }
                usual.validateName(name);
            });
        }
    }
}
