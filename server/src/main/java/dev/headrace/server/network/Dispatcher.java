package dev.headrace.server.network;

import dev.headrace.protocol.Scheduler;
import dev.headrace.protocol.frames.MalformedFrame;
import dev.headrace.protocol.frames.RequestFrame;
import dev.headrace.server.api.Api;
import dev.headrace.server.api.ApiTable;
import dev.headrace.server.api.Call;
import dev.headrace.server.api.Handler;
import dev.headrace.server.api.PipelinedHandler;
import dev.headrace.server.login.Session;
import dev.headrace.server.quota.Throttle;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.message.FetchRequestData;
import org.apache.kafka.common.message.FetchResponseData;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.ApiMessage;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Decodes the requests of one connection and gives each to its handler. The connection's event loop owns it. */
final class Dispatcher {
    private static final Logger LOG = LoggerFactory.getLogger(Dispatcher.class);

    private final ApiTable apis;
    private final Session session;
    private final Scheduler loop;
    private final OpenLane<?> produce;
    private final Throttle throttle;
    private final DecodedRequests decoded;

    private record OpenLane<Q extends ApiMessage>(Api<Q> api, PipelinedHandler.Lane<Q> lane) {
        OpenLane(PipelinedHandler<Q> handler) {
            this(handler.api(), handler.openLane());
        }
    }

    Dispatcher(ApiTable apis, Session session, Scheduler loop, DecodedRequests decoded) {
        this.decoded = decoded;
        this.apis = apis;
        this.session = session;
        this.loop = loop;
        this.produce = new OpenLane<>(apis.produce());
        this.throttle = new Throttle(apis.meters(), loop);
    }

    Throttle throttle() {
        return throttle;
    }

    Session session() {
        return session;
    }

    /** Whatever the bytes are, the exchange gets an outcome. */
    void start(ByteBuf bytes, Exchange exchange) {
        try {
            if (exchange.isBare()) {
                startBare(bytes, exchange);
            } else {
                route(new RequestFrame(bytes), exchange);
            }
        } catch (MalformedFrame e) {
            exchange.hangUp(String.valueOf(e.getMessage()));
            exchange.dropFrame();
        } catch (RuntimeException e) {
            failed(exchange, e);
            exchange.dropFrame();
        }
    }

    private void startBare(ByteBuf bytes, Exchange exchange) {
        byte[] message = ByteBufUtil.getBytes(bytes);
        exchange.dropFrame();
        replyWhenDone(session.authenticate(message), exchange);
    }

    private void route(RequestFrame frame, Exchange exchange) {
        String objection = session.objectionTo(frame.key());
        if (objection != null) {
            throw new MalformedFrame(objection);
        }
        var call = new Call(
                frame.version(), frame.clientId(), session.caller(), loop, session.id(), exchange::runAfterReply);
        if (frame.key() == ApiKeys.PRODUCE) {
            throttle.produce(call.caller().principal().getName(), call.clientId(), exchange.sizeBytes());
            startPipelined(produce, frame, call, exchange);
            return;
        }
        Handler<?, ?> handler = apis.handler(frame.key());
        if (handler == null) {
            throw new MalformedFrame(frame.key().name + " is not served; see docs/compatibility.md");
        }
        if (frame.key() == ApiKeys.API_VERSIONS && !handler.api().serves(frame.version())) {
            exchange.finish(new Exchange.Reply(apis.apiVersions().unsupportedVersion(), (short) 0));
            exchange.dropFrame();
            return;
        }
        startAlone(handler, frame, call, exchange);
    }

    private static <Q extends ApiMessage> void startPipelined(
            OpenLane<Q> open, RequestFrame frame, Call call, Exchange exchange) {
        open.lane().start(decode(open.api(), frame), frame, call, exchange);
    }

    private <Q extends ApiMessage> void startAlone(
            Handler<Q, ?> handler, RequestFrame frame, Call call, Exchange exchange) {
        Q request = decode(handler.api(), frame);
        // A fetch that waits has a limit of its own.
        long heapBytes = request instanceof FetchRequestData ? 0 : frame.decodedBytes();
        exchange.dropFrame();
        if (request instanceof FetchRequestData fetch
                && !throttle.admit(fetch, call.caller().principal().getName(), call.clientId())) {
            exchange.reply(new FetchResponseData());
            return;
        }
        if (!decoded.enter(heapBytes)) {
            exchange.hangUp("large requests that await their answers take an eighth of the heap; give the node more");
            return;
        }
        CompletableFuture<? extends ApiMessage> answer;
        try {
            answer = handler.handle(request, call);
        } catch (RuntimeException | OutOfMemoryError e) {
            decoded.leave(heapBytes);
            throw e;
        }
        CompletableFuture<?> unused = answer.whenComplete((reply, failure) -> decoded.leave(heapBytes));
        replyWhenDone(answer, exchange);
    }

    private static void replyWhenDone(CompletableFuture<? extends ApiMessage> answer, Exchange exchange) {
        CompletableFuture<?> unused = answer.whenComplete((reply, failure) -> {
            if (failure == null) {
                exchange.reply(reply);
            } else {
                failed(exchange, failure);
            }
        });
    }

    private static <Q extends ApiMessage> Q decode(Api<Q> api, RequestFrame frame) {
        if (!api.serves(frame.version())) {
            throw new MalformedFrame("version " + frame.version() + " of " + api.key().name + " is not served, only "
                    + api.minVersion() + " to " + api.maxVersion() + "; upgrade the client");
        }
        return api.requestType().cast(frame.readBody());
    }

    private static void failed(Exchange exchange, Throwable bug) {
        LOG.error("A request failed unexpectedly. This is a bug; please report it.", bug);
        exchange.hangUp("the node failed to serve a request");
    }
}
