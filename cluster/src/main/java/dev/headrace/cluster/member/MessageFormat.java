package dev.headrace.cluster.member;

import dev.headrace.cluster.LogEnd;
import dev.headrace.cluster.NodeLoad;
import dev.headrace.cluster.command.Outcome;
import dev.headrace.cluster.format.CommandFormat;
import dev.headrace.cluster.format.Decoder;
import dev.headrace.cluster.format.Encoder;
import dev.headrace.cluster.format.FormatException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import org.apache.kafka.common.protocol.Errors;

/** A message on the wire: a tag, then its fields. A tag is never reused or given another meaning. */
final class MessageFormat {
    /** "HRCT". */
    private static final int MAGIC = 0x48524354;

    private static final int VERSION = 1;

    private static final int HEARTBEAT = 1;
    private static final int AGES = 2;
    private static final int AWAITING_APPLY = 3;
    private static final int SUBMIT = 4;
    private static final int ACCEPTED = 5;
    private static final int REFUSED = 6;
    private static final int ASK_ENDS = 7;
    private static final int ENDS = 8;
    private static final int ASK_LOAD = 9;
    private static final int LOAD = 10;
    private static final int ASK_MOVES = 11;
    private static final int MOVES_TOLD = 12;

    private static final int REPLY_OUTCOME = 1;
    private static final int REPLY_OUTCOMES = 2;
    private static final int REPLY_NUMBER = 3;
    private static final int REPLY_TEXT = 4;

    private MessageFormat() {}

    static byte[] encode(Message message) {
        var out = new Encoder(MAGIC, VERSION);
        if (message instanceof Message.Heartbeat beat) {
            out.int32(HEARTBEAT).int32(beat.nodeId()).int64(beat.incarnation());
            out.int64(beat.seenEpoch()).int64(beat.appliedIndex());
        } else if (message instanceof Message.Ages ages) {
            writeMap(out.int32(AGES), ages.agesMs(), Encoder::int32, Encoder::int64);
        } else if (message instanceof Message.AwaitingApply awaiting) {
            out.int32(AWAITING_APPLY).int64(awaiting.index());
        } else if (message instanceof Message.Submit submit) {
            out.int32(SUBMIT).int64(submit.callId()).bytes(CommandFormat.encode(submit.command()));
        } else if (message instanceof Message.Accepted accepted) {
            writeReply(out.int32(ACCEPTED).int64(accepted.callId()).int64(accepted.index()), accepted.reply());
        } else if (message instanceof Message.Refused refused) {
            out.int32(REFUSED)
                    .int64(refused.callId())
                    .int32(refused.error().code())
                    .string(refused.reason());
        } else if (message instanceof Message.AskLoad) {
            out.int32(ASK_LOAD);
        } else if (message instanceof Message.Load report) {
            NodeLoad load = report.load();
            out.int32(LOAD).bool(report.whole()).int64(load.totalBytes()).int64(load.usableBytes());
            writeMap(out, load.replicaBytes(), Encoder::partition, Encoder::int64);
        } else if (message instanceof Message.AskMoves ask) {
            out.int32(ASK_MOVES).int64(ask.callId());
        } else if (message instanceof Message.MovesTold told) {
            MoveReportFormat.write(out.int32(MOVES_TOLD).int64(told.callId()), told.report());
        } else if (message instanceof Message.AskEnds ask) {
            writeMap(out.int32(ASK_ENDS), ask.leaderEpochs(), Encoder::partition, Encoder::int32);
        } else if (message instanceof Message.Ends ends) {
            writeMap(
                    out.int32(ENDS).int64(ends.incarnation()),
                    ends.ends(),
                    Encoder::partition,
                    MessageFormat::writeEnd);
        }
        return out.finish();
    }

    static Message decode(byte[] bytes) throws FormatException {
        return Decoder.decode(bytes, MAGIC, VERSION, MessageFormat::read);
    }

    private static Message read(Decoder in) throws FormatException {
        int tag = in.int32();
        return switch (tag) {
            case HEARTBEAT -> new Message.Heartbeat(in.int32(), in.int64(), in.int64(), in.int64());
            case AGES -> new Message.Ages(readMap(in, Decoder::int32, Decoder::int64));
            case AWAITING_APPLY -> new Message.AwaitingApply(in.int64());
            case SUBMIT -> new Message.Submit(in.int64(), CommandFormat.decode(in.bytes()));
            case ACCEPTED -> new Message.Accepted(in.int64(), in.int64(), readReply(in));
            case REFUSED -> new Message.Refused(in.int64(), readError(in), in.string());
            case ASK_LOAD -> new Message.AskLoad();
            case LOAD ->
                new Message.Load(
                        in.bool(),
                        new NodeLoad(in.int64(), in.int64(), readMap(in, Decoder::partition, Decoder::int64)));
            case ASK_MOVES -> new Message.AskMoves(in.int64());
            case MOVES_TOLD -> new Message.MovesTold(in.int64(), MoveReportFormat.read(in));
            case ASK_ENDS -> new Message.AskEnds(readMap(in, Decoder::partition, Decoder::int32));
            case ENDS -> new Message.Ends(in.int64(), readMap(in, Decoder::partition, MessageFormat::readEnd));
            default -> throw FormatException.newer("message " + tag + " is unknown to this one");
        };
    }

    private static void writeReply(Encoder out, Object reply) {
        if (reply instanceof Outcome outcome) {
            writeOutcome(out.int32(REPLY_OUTCOME), outcome);
        } else if (reply instanceof List<?> outcomes) {
            out.int32(REPLY_OUTCOMES).list(outcomes, (to, each) -> writeOutcome(to, (Outcome) each));
        } else if (reply instanceof Long number) {
            out.int32(REPLY_NUMBER).int64(number);
        } else {
            out.int32(REPLY_TEXT).string((String) reply);
        }
    }

    private static Object readReply(Decoder in) throws FormatException {
        int tag = in.int32();
        return switch (tag) {
            case REPLY_OUTCOME -> readOutcome(in);
            case REPLY_OUTCOMES -> in.list(MessageFormat::readOutcome);
            case REPLY_NUMBER -> in.int64();
            case REPLY_TEXT -> in.string();
            default -> throw FormatException.newer("reply " + tag + " is unknown to this one");
        };
    }

    private static void writeOutcome(Encoder out, Outcome outcome) {
        String message = outcome.message();
        out.int32(outcome.error().code()).bool(message != null);
        if (message != null) {
            out.string(message);
        }
    }

    private static Outcome readOutcome(Decoder in) throws FormatException {
        return new Outcome(readError(in), in.bool() ? in.string() : null);
    }

    private static Errors readError(Decoder in) throws FormatException {
        return Errors.forCode((short) in.int32());
    }

    private static void writeEnd(Encoder out, LogEnd end) {
        out.int32(end.lastEpoch()).int64(end.endOffset()).bool(end.damaged()).bool(end.partial());
    }

    private static LogEnd readEnd(Decoder in) throws FormatException {
        return new LogEnd(in.int32(), in.int64(), in.bool(), in.bool());
    }

    private static <K, V> void writeMap(
            Encoder out, Map<K, V> map, BiConsumer<Encoder, K> key, BiConsumer<Encoder, V> value) {
        out.list(map.entrySet(), (to, entry) -> {
            key.accept(to, entry.getKey());
            value.accept(to, entry.getValue());
        });
    }

    private static <K, V> Map<K, V> readMap(Decoder in, Decoder.Reader<K> key, Decoder.Reader<V> value)
            throws FormatException {
        Map<K, V> map = new LinkedHashMap<>();
        for (Map.Entry<K, V> entry : in.list(from -> Map.entry(key.read(from), value.read(from)))) {
            map.put(entry.getKey(), entry.getValue());
        }
        return map;
    }
}
