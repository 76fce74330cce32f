import{aX as o}from"./index-CWV0zBaM.js";const t=o(null);export{t as s};
