export { type Access, accessOf, setAccess } from './access.ts';
export {
  type Arrival,
  arrivalAt,
  type Expectation,
  isVisible,
  obstacleToEmpty,
} from './arrival.ts';
export { type Entry, type WebHdfs, withWebHdfs } from './client.ts';
export { copy } from './copy.ts';
export { get } from './get.ts';
export { glob } from './glob.ts';
export { jobFolderBeside } from './job-folders.ts';
export { move } from './move.ts';
export { isBeingCopied } from './paths.ts';
export { publish, putFile, putMemory } from './put.ts';
export { remove } from './remove.ts';
export { RemoteError, UnavailableError } from './reply.ts';
export { fileSource, streamSource, textSource } from './sources.ts';
export { testWebHdfs } from './test-connection.ts';
