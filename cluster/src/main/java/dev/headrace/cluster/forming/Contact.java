package dev.headrace.cluster.forming;

import dev.headrace.cluster.Endpoint;
import dev.headrace.protocol.Text;
import dev.headrace.protocol.peer.Peers;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** An address that a starting node asks again and again. One question at a time keeps the answers in order. */
final class Contact {
    private static final long ASK_INTERVAL_MS = 100;

    private final Endpoint address;
    private final Peers peers;
    private final Supplier<Call> call;
    private final Runnable onNews;
    private Question.Reply latest = new Question.Reply(null, "not asked yet", false);
    private boolean asked;
    private boolean stopped;

    Contact(Endpoint address, Peers peers, Supplier<Call> call, Runnable onNews) {
        this.address = address;
        this.peers = peers;
        this.call = call;
        this.onNews = onNews;
    }

    Endpoint address() {
        return address;
    }

    /** What the latest question got, or null if it got nothing. */
    @Nullable
    Introduction answer() {
        return latest.answer();
    }

    /** Why there is no answer. */
    String silence() {
        return latest.silence();
    }

    boolean wasRejected() {
        return latest.rejected();
    }

    /** Whether a question has come to an end, with or without an answer. */
    boolean wasAsked() {
        return asked;
    }

    void ask() {
        if (!stopped) {
            Question.ask(peers, address, call.get(), this::heard);
        }
    }

    void stop() {
        stopped = true;
    }

    private void heard(Question.Reply reply) {
        latest = reply;
        asked = true;
        if (!stopped) {
            peers.loop().schedule(ASK_INTERVAL_MS, this::ask);
            onNews.run();
        }
    }

    /** The answers that there are, in the order of the contacts. */
    static Map<Endpoint, Introduction> answers(Collection<Contact> contacts) {
        Map<Endpoint, Introduction> answers = new LinkedHashMap<>();
        for (Contact contact : contacts) {
            Introduction answer = contact.answer();
            if (answer != null) {
                answers.put(contact.address(), answer);
            }
        }
        return answers;
    }

    /** Those that give no answer, each with the reason. */
    static List<String> silent(Collection<Contact> contacts) {
        return contacts.stream()
                .filter(contact -> contact.answer() == null)
                .map(contact -> Text.escape(contact.address().toString()) + " (" + contact.silence() + ")")
                .toList();
    }
}
