// kafkajs behind the line protocol of ../README.md.
'use strict'

const { once } = require('node:events')
const { readFileSync } = require('node:fs')
const readline = require('node:readline')
const { setTimeout: sleep } = require('node:timers/promises')
const zstd = require('@mongodb-js/zstd')
const { CompressionCodecs, CompressionTypes, Kafka, Partitioners } = require('kafkajs')
const lz4 = require('lz4-napi')

// kafkajs itself has only gzip.
CompressionCodecs[CompressionTypes.Snappy] = require('kafkajs-snappy')
CompressionCodecs[CompressionTypes.LZ4] = () => ({
  compress: encoder => lz4.compressFrame(encoder.buffer),
  decompress: buffer => lz4.decompressFrame(buffer),
})
CompressionCodecs[CompressionTypes.ZSTD] = () => ({
  compress: encoder => zstd.compress(encoder.buffer),
  decompress: buffer => zstd.decompress(buffer),
})

const CODECS = {
  none: CompressionTypes.None,
  gzip: CompressionTypes.GZIP,
  snappy: CompressionTypes.Snappy,
  lz4: CompressionTypes.LZ4,
  zstd: CompressionTypes.ZSTD,
}

// The default of five tries gives up before a restarted broker is back.
const RETRY = { retries: 200, maxRetryTime: 500 }

const decode = field => (field === '-' ? null : Buffer.from(field.slice(1), 'hex'))
const encode = bytes => (bytes === null ? '-' : 'x' + Buffer.from(bytes).toString('hex'))
const print = (...fields) => process.stdout.write(fields.join(' ') + '\n')

function parseRecord([partition, ...fields]) {
  const [key, value, ...rest] = fields.map(decode)
  const headers = {}
  for (let i = 0; i < rest.length; i += 2) {
    headers[rest[i].toString()] = rest[i + 1]
  }
  return { partition: Number(partition), key, value, headers }
}

async function produce(kafka, topic, codec) {
  const producer = kafka.producer({ createPartitioner: Partitioners.DefaultPartitioner })
  await producer.connect()
  let messages = []
  for await (const line of readline.createInterface({ input: process.stdin })) {
    const [verb, ...fields] = line.split(' ')
    if (verb === 'flush') {
      await producer.send({ topic, messages, compression: CODECS[codec] })
      print('acked', messages.length)
      messages = []
    } else {
      messages.push(parseRecord(fields))
    }
  }
  await producer.disconnect()
}

async function consume(kafka, topic, groupId, { handlingMs } = {}) {
  const endOfInput = once(process.stdin.resume(), 'end')
  const consumer = kafka.consumer({ groupId, sessionTimeout: 10_000, heartbeatInterval: 200, maxWaitTimeInMs: 200, retry: RETRY })
  const eachMessage = async ({ partition, message }) => {
    const fields = [message.key, message.value, ...Object.entries(message.headers).flat()]
    print('record', partition, message.offset, ...fields.map(encode))
    if (handlingMs) await sleep(Number(handlingMs))
  }
  consumer.on(consumer.events.GROUP_JOIN, ({ payload }) => print('assigned', ...(payload.memberAssignment[topic] ?? [])))
  consumer.on(consumer.events.CRASH, ({ payload: { error, restart } }) => {
    if (restart) return
    // kafkajs restarts itself after other outages, but not when the only broker goes away during a coordinator look-up.
    if (error.cause?.name !== 'KafkaJSGroupCoordinatorNotFound') fail(error)
    setTimeout(() => consumer.run({ eachMessage }).catch(fail), RETRY.maxRetryTime)
  })
  await consumer.connect()
  await consumer.subscribe({ topic, fromBeginning: true })
  await consumer.run({ eachMessage })
  await endOfInput
  await consumer.disconnect()
}

function security({ INTEROP_AUTHORITY, INTEROP_MECHANISM, INTEROP_USER, INTEROP_PASSWORD }) {
  if (!INTEROP_AUTHORITY) return {}
  return {
    ssl: { ca: [readFileSync(INTEROP_AUTHORITY, 'utf8')] },
    sasl: { mechanism: INTEROP_MECHANISM.toLowerCase(), username: INTEROP_USER, password: INTEROP_PASSWORD },
  }
}

function fail(error) {
  console.error(error)
  process.exit(1)
}

const [verb, server, topic, argument, ...settings] = process.argv.slice(2)
const run = { produce, consume, tuned: consume }[verb] ?? fail(`unknown verb ${verb}: use produce, consume or tuned`)
// The default logger writes to standard output, which belongs to the line protocol.
const logCreator = () => entry => console.error(JSON.stringify(entry.log))
const kafka = new Kafka({ brokers: [server], retry: RETRY, logCreator, ...security(process.env) })
// After a broker restart, kafkajs can leave something open that would keep the process alive.
run(kafka, topic, argument, Object.fromEntries(settings.map(each => each.split('=')))).then(() => process.exit(0), fail)
