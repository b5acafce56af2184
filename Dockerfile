# One image for the backend, and for the init container that copies the tab into argocd-server.

# The built files are JavaScript alone, so one build serves every platform.
FROM --platform=$BUILDPLATFORM node:24-alpine AS build
WORKDIR /source
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts
COPY . .
RUN npm run build

FROM node:24-alpine
COPY --from=build /source/dist/ /app/
COPY LICENSE /app/
# A number, so that the kubelet can verify runAsNonRoot. Any other user works too.
USER 1000:1000
EXPOSE 8090 8091
ENTRYPOINT ["node", "/app/argocd-waves.cjs"]
CMD ["serve"]
